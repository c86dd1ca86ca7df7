package leasecheck

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A loan is what one path has done with the lease.
type loan struct {
	stage    stage
	evidence evidence
	handedOn bool
	excused  bool      // see guardsEnd
	deferred bool      // its end is
	endedBy  *ssa.Call // set at stage ended
}

type stage int

const (
	notBegun stage = iota
	held
	ended
)

// evidence says how sure it is that a path is taken when the borrow succeeds.
type evidence int

const (
	untested evidence = iota
	exposed           // the error has gone where the search cannot follow,
	doubted           // and a branch or an assertion may since have tested it
	tested            // the error was compared with nil, or there is none
	used              // Value was called, which panics after a failed borrow
)

func (p *path) begin() {
	p.stage = held
	if _, fallible := p.origin.Type().(*types.Tuple); fallible {
		for _, user := range *p.origin.Referrers() {
			if result, ok := user.(*ssa.Extract); ok {
				p.known.bind(result, []term{theLease, theError}[result.Index])
			}
		}
		return
	}
	p.evidence = tested
	p.known.bind(p.origin, theLease)
	if load, ok := p.origin.(*ssa.UnOp); ok && load.Op == token.MUL {
		p.known[question{asks: content, x: p.known.term(load.X)}] = theLease
		if variable, ok := load.X.(*ssa.FreeVar); ok {
			for _, object := range capturedObjects(variable) {
				p.known[question{asks: content, x: p.known.term(object)}] = theObject
			}
		}
	}
}

// step runs one instruction, and reports whether the path goes on.
func (p *path) step(instruction ssa.Instruction) bool {
	p.known.evaluate(instruction)
	switch instruction := instruction.(type) {
	case *ssa.Phi, *ssa.If:
	case *ssa.BinOp:
		if p.known.term(instruction).value != nil {
			p.pass(instruction)
		}
	case *ssa.DebugRef:
		if p.stage == ended && instruction.Object() != nil && p.known.term(instruction.X) == theObject {
			p.reportUse(instruction.Pos(), instruction.Object().Name())
		}
	case *ssa.Store:
		p.store(instruction)
	case *ssa.MakeClosure:
		p.capture(instruction)
	case *ssa.Return:
		p.leave(instruction)
	case ssa.CallInstruction:
		if method := leaseMethod(instruction.Common()); method != "" {
			return p.known.term(instruction.Common().Args[0]) != theLease || p.callLease(instruction, method)
		}
		return p.call(instruction)
	default:
		p.pass(instruction)
	}
	return true
}

// pass notes that the operands of instruction go where the search cannot follow.
func (p *path) pass(instruction ssa.Instruction) (passesError bool) {
	for _, operand := range instruction.Operands(nil) {
		switch p.known.term(*operand).role {
		case roleLease:
			p.handedOn = true
		case roleError, roleSuccess:
			passesError = true
			p.evidence = max(p.evidence, exposed)
			if p.report.isTest { // it may be on its way to an assertion that the borrow fails
				p.evidence = max(p.evidence, doubted)
			}
		default:
		}
	}
	return passesError
}

func (p *path) store(store *ssa.Store) {
	address, value := p.known.term(store.Addr), p.known.term(store.Val)
	private := isPrivate(store.Addr)
	if !private || p.known[question{asks: captured, x: address}] == yes {
		p.pass(store)
	}
	p.known[question{asks: content, x: address}] = value
	if !private && value == theObject {
		delete(p.known, question{asks: content, x: address})
	}
}

func (p *path) capture(closure *ssa.MakeClosure) {
	p.pass(closure)
	for _, variable := range closure.Bindings {
		address := p.known.term(variable)
		p.known[question{asks: captured, x: address}] = yes
		switch p.known[question{asks: content, x: address}] {
		case theLease:
			if defersEnd(closure, variable) {
				p.deferred = true
			} else {
				p.handedOn = true
			}
		case theError:
			p.evidence = max(p.evidence, exposed)
		case theObject:
			if uses := *inside(closure, variable).Referrers(); p.stage == ended && len(uses) > 0 && uses[0].Pos().IsValid() {
				p.reportUse(uses[0].Pos(), inside(closure, variable).Name())
			}
		}
	}
}

func (p *path) callLease(instruction ssa.CallInstruction, method string) bool {
	call, now := instruction.(*ssa.Call)
	_, deferred := instruction.(*ssa.Defer)
	ends := method == "Return" || method == "Invalidate"
	switch {
	case deferred && ends:
		p.deferred = true
	case !now:
		p.handedOn = true
	case ends:
		if p.stage == held {
			p.stage, p.endedBy = ended, call
		}
	case method == "Ended":
		if p.stage == ended {
			p.known.bind(call, yes)
		} else if !p.handedOn {
			p.known.bind(call, succeeded.not())
		}
	case method != "Value" && method != "Detach": // the user has added it
		p.handedOn = true
	case p.stage == ended:
		p.report.add(p.report.callStart(call), "%s is called after %s, and panics", method, p.ending())
		return false
	case method == "Detach":
		return false
	default:
		p.evidence = used
		p.known.bind(call, theObject)
	}
	return true
}

func (p *path) call(instruction ssa.CallInstruction) bool {
	passesError := p.pass(instruction)
	call, now := instruction.(*ssa.Call)
	if !now {
		return true
	}
	if call == p.origin && p.leaks() && !slices.Contains(slices.Collect(maps.Values(p.known)), theLease) {
		p.leaksInLoop = true
		return false
	}
	p.forgetShared()

	name := calleeName(call.Common())
	switch {
	case endsPath.MatchString(name), skipsTest.MatchString(name) && isOnTest(call.Common()):
		return false
	case passesError && isFalseOfNil(call.Common(), p.known):
		p.known.bind(call, no)
	case passesError && assertsSuccess.MatchString(name) && p.report.isTest:
		p.evidence = max(p.evidence, tested)
		p.known.bind(call, yes)
	case p.stage == held && p.evidence != used && failsTest.MatchString(name) && isOnTest(call.Common()):
		p.evidence = doubted // the test may be complaining that the borrow succeeded
	default:
		p.predict(call, name)
	}
	return true
}

// predict takes an error that wraps another not to be nil, and a repeated
// len(x) or x.isPooled() to give the same answer.
func (p *path) predict(call *ssa.Call, name string) {
	isFailure := func(arg ssa.Value) bool { return isError(arg.Type()) && p.known.isNotNil(arg) }
	if isError(call.Type()) && p.stage == ended && (wrapsError.MatchString(name) || slices.ContainsFunc(call.Call.Args, isFailure)) {
		p.known[nilness(term{value: call})] = no
	}
	operands := call.Operands(nil)
	if !call.Call.IsInvoke() && len(operands) > 1 {
		operands = operands[1:]
	}
	if len(operands) == 1 && (name == "len" || types.Identical(call.Type(), types.Typ[types.Bool])) {
		p.known.ask(call, question{asks: name + "()", x: p.known.term(*operands[0])}, false)
	}
}

// forgetShared drops what a call may have overwritten: a lease in shared memory, and the
// locals that others assign. A field that is tested twice is taken to be a setting, and stays.
func (p *path) forgetShared() {
	maps.DeleteFunc(p.known, func(q question, answer term) bool {
		_, local := q.x.value.(*ssa.Alloc)
		return q.asks == content && (answer == theLease || local && answer != theError) && !isPrivate(q.x.value)
	})
}

func (p *path) leave(ret *ssa.Return) {
	at := ret.Pos()
	if !at.IsValid() {
		at = ret.Parent().Syntax().End() - 1
	}
	p.pass(ret)
	if p.leaks() && !p.leaksAt.IsValid() {
		p.leaksAt = at
	}
	if !slices.ContainsFunc(ret.Results, func(result ssa.Value) bool { return p.known.term(result) == theObject }) {
		return
	}
	if p.stage == ended {
		p.report.add(at, "the pooled object is returned after %s", p.ending())
	} else if p.deferred && !p.handedOn {
		p.report.add(at, "the pooled object is returned from a function that defers the end of its lease")
	}
}

// leaks reports whether the path would lose an object if it stopped here.
// Only in a test is a lease thrown away because the borrow is meant to fail.
func (p *path) leaks() bool {
	return p.owed && p.stage == held && !p.handedOn && !p.excused && !p.deferred &&
		(p.evidence != doubted || !p.report.isTest && isThrownAway(p.origin))
}

func (p *path) reportUse(at token.Pos, name string) {
	if !p.report.isComparedOnly(at) {
		p.report.add(at, "%s is used after %s", name, p.ending())
	}
}

func (p *path) ending() string {
	return fmt.Sprintf("%s at line %d", leaseMethod(p.endedBy.Common()), p.report.line(p.endedBy.Pos()))
}
