package leasecheck

import (
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A search follows one lease along the paths of its function.
type search struct {
	origin ssa.Value
	owed   bool // origin is a borrow, so this function must end the lease or hand it on
	report *report
	seen   map[arrival]knowledgeSeen

	leaksAt     token.Pos // the first return that a path reaches with the lease
	leaksInLoop bool      // a path borrows again, and has no copy of the lease left
}

type arrival struct {
	block *ssa.BasicBlock
	loan  loan
}

type knowledgeSeen map[fact]bool

type fact struct {
	question question
	answer   term
}

// A path is one way through the function, up to some instruction.
type path struct {
	*search
	loan
	known knowledge
}

func follow(origin ssa.Value, report *report) {
	call, ok := origin.(*ssa.Call)
	s := &search{origin: origin, owed: ok && isBorrow(call.Common()), report: report, seen: map[arrival]knowledgeSeen{}}
	p := path{search: s, known: knowledge{}}
	if _, ok := origin.(*ssa.Parameter); ok {
		p.begin()
	}
	p.walk(origin.Parent().Blocks[0].Instrs)

	switch {
	case !s.leaksAt.IsValid() && !s.leaksInLoop:
	case isThrownAway(origin):
		report.add(report.callStart(call), "the lease is thrown away, so its object can never be returned")
	case s.leaksAt.IsValid():
		report.add(report.callStart(call), "the lease is not ended on the path that returns at line %d", report.line(s.leaksAt))
	default:
		report.add(report.callStart(call), "the lease is not ended on a path that comes back to borrow again")
	}
}

func (p path) fork() path {
	p.known = maps.Clone(p.known)
	return p
}

// walk runs the rest of a block, and then every block that can follow.
func (p path) walk(instructions []ssa.Instruction) {
	for i, instruction := range instructions {
		if value, _ := instruction.(ssa.Value); value == p.origin && p.stage == notBegun {
			later := p.fork() // in a loop, the loan to follow may be that of a later turn
			p.known.evaluate(instruction)
			p.begin()
			p.walk(instructions[i+1:])
			p = later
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
		next := p.fork()
		next.known.assume(condition.negatedIf(successor == 1))
		next.excused = next.excused || p.guardsEnd(block, 1-successor)
		next.enter(block, successor)
	}
}

// guardsEnd reports whether block ends in "if c { lease.Return() }" at a place that
// is also reached with no borrow. Then c is taken to say whether there was one.
func (p path) guardsEnd(block *ssa.BasicBlock, successor int) bool {
	if !p.owed || p.stage != held || p.origin.(*ssa.Call).Block().Dominates(block) {
		return false
	}
	body := block.Succs[successor]
	return len(body.Preds) == 1 && slices.Contains(body.Succs, block.Succs[1-successor]) &&
		slices.ContainsFunc(body.Instrs, func(instruction ssa.Instruction) bool {
			call, ok := instruction.(ssa.CallInstruction)
			if !ok {
				return false
			}
			method := leaseMethod(call.Common())
			return (method == "Return" || method == "Invalidate") && p.known.term(call.Common().Args[0]) == theLease
		})
}

// enter goes on to a successor, if the path knows something that no earlier one knew
// there. That keeps the search polynomial, where the paths are exponential.
func (p path) enter(from *ssa.BasicBlock, successor int) {
	block := from.Succs[successor]
	p.known.enter(block, slices.Index(block.Preds, from))
	seen, visited := p.seen[arrival{block, p.loan}]
	if !visited {
		seen = knowledgeSeen{}
		p.seen[arrival{block, p.loan}] = seen
	}
	before := len(seen)
	for question, answer := range p.known {
		seen[fact{question, answer}] = true
	}
	if !visited || len(seen) > before {
		p.walk(block.Instrs)
	}
}
