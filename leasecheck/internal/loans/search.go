package loans

import (
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A search follows one loan along the paths of its function.
type search struct {
	*checker
	origin origin
	isTest bool
	live   *liveness
	budget int
	seen   map[arrival]map[any]bool // all that any path has known on arriving

	leaks   []leak
	vouched map[showing]bool // see vouchForShown
	outcome outcome

	keepsPromise   bool // some path ends the loan
	brokenPromises []token.Pos
}

type arrival struct {
	block   *ssa.BasicBlock
	loan    loan
	isAgain bool
}

// A path is one way through the function, up to some instruction. Its slices are never changed in place.
type path struct {
	*search
	loan
	known   knowledge
	refs    *alias.State
	isAgain bool // the path has come round a loop to its block

	defers  []*ssa.Defer
	escapes []escape
	shown   []showing
}

// functionBudget bounds the searches of one function together, in instructions and facts that they go through.
// It is a few seconds of work. What lies beyond is not checked.
const functionBudget = 1_000_000

func (c *checker) follow(start origin, budget int) {
	fn := start.value.Parent()
	s := &search{
		checker: c,
		budget:  budget,
		origin:  start,
		isTest:  c.report.isTest(fn),
		live:    newLiveness(fn),
		seen:    map[arrival]map[any]bool{},
		vouched: map[showing]bool{},
	}

	p := path{search: s, known: knowledge{}, refs: c.program.NewState()}
	if _, ok := start.value.(*ssa.Parameter); ok {
		p.begin()
	}

	p.walk(fn.Blocks[0].Instrs)

	s.reportLeak()
	s.reportBrokenPromises()
	s.noteGift()
}

func (p path) fork() path {
	p.known = maps.Clone(p.known)
	p.refs = p.refs.Clone()

	return p
}

// walk runs the rest of a block, and then every block that can follow.
func (p path) walk(instructions []ssa.Instruction) {
	for i, instruction := range instructions {
		if value, _ := instruction.(ssa.Value); value == p.origin.value && p.stage == notBegun {
			first := p.fork() // in a loop, the loan to follow may be this one or that of a later turn
			first.known.evaluate(instruction)
			first.begin()
			first.walk(instructions[i+1:])
		}

		if !p.step(instruction) {
			return
		}
	}

	switch last := instructions[len(instructions)-1].(type) {
	case *ssa.Jump:
		p.enter(last.Block(), 0)
	case *ssa.If:
		p.branch(last)
	}
}

func (p path) branch(test *ssa.If) {
	block, condition := test.Block(), p.known.term(test.Cond)

	if condition.value == nil {
		if condition.role == roleSuccess {
			p.evidence = max(p.evidence, tested)
		}

		if condition.negated {
			p.enter(block, 1)
		} else {
			p.enter(block, 0)
		}

		return
	}

	if p.evidence == exposed {
		p.evidence = doubted
	}

	for successor := range block.Succs {
		if successor == 1 && p.skipsLoop(test) {
			continue
		}

		next := p.fork()
		next.known.assume(condition.negatedIf(successor == 1))
		next.dropRefused()
		next.excused = next.excused || p.guardsEnd(block, 1-successor) || p.asksIfPresent(condition.value)
		next.gaveUp = next.gaveUp || p.givesUp(test.Cond, successor)

		if successor == 0 {
			next.takeArm(test.Cond)
		}

		next.enter(block, successor)
	}
}

type (
	answered struct {
		question question
		answer   term
	}
	holding struct {
		value ssa.Value
		ref   alias.Ref
	}
)

// enter goes on to a successor, if the path knows something that no earlier one knew
// there. That keeps the search polynomial, where the paths are exponential.
func (p path) enter(from *ssa.BasicBlock, successor int) {
	block := from.Succs[successor]
	edge := slices.Index(block.Preds, from)
	p.known.enter(block, edge)
	p.refs.Enter(block, edge)
	p.live.prune(p.known, block, p.verdictsOfShown())

	p.isAgain = block.Dominates(from)
	p.budget -= len(block.Instrs) + len(p.known)

	here := arrival{block, p.loan, p.isAgain}
	seen, visited := p.seen[here]
	if !visited {
		seen = map[any]bool{}
		p.seen[here] = seen
	}

	before := len(seen)
	p.tell(seen, block)

	isNews := !visited || len(seen) > before
	if isNews && p.budget > 0 {
		p.walk(block.Instrs)
	}
}

// tell adds to seen all that the path knows, and that can matter from block on.
func (p path) tell(seen map[any]bool, block *ssa.BasicBlock) {
	for question, answer := range p.known {
		seen[answered{question, answer}] = true
	}

	for value, refs := range p.refs.All() {
		_, isVariable := value.(*ssa.Alloc) // a deferred closure may read it
		if !isVariable && !p.live.isLive(value, block) {
			continue
		}

		for _, ref := range refs {
			seen[holding{value, ref}] = true
		}
	}

	for _, deferred := range p.defers {
		seen[deferred] = true
	}

	for _, escaped := range p.escapes {
		seen[escaped] = true
	}
}
