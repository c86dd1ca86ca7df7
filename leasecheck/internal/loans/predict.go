package loans

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// exposeError notes whether an instruction takes the borrow's error where the search cannot follow.
func (p *path) exposeError(instruction ssa.Instruction) (exposes bool) {
	exposes = slices.ContainsFunc(instruction.Operands(nil), func(operand *ssa.Value) bool {
		role := p.known.term(*operand).role

		return role == roleError || role == roleSuccess
	})

	switch {
	case exposes && p.isTest: // it may be on its way to an assertion that the borrow fails
		p.evidence = max(p.evidence, doubted)
	case exposes:
		p.evidence = max(p.evidence, exposed)
	}

	return exposes
}

// predict learns what a call says about the branches after it, and reports whether it returns.
func (p *path) predict(call *ssa.Call) (returns bool) {
	passesError := p.exposeError(call)
	p.forgetShared()

	name := alias.CalleeName(call.Common())

	switch {
	case endsPath.MatchString(name), skipsTest.MatchString(name) && isOnTest(call.Common()):
		return false
	case passesError && isFalseOfNil(call.Common(), p.known):
		p.known.bind(call, no)
	case passesError && assertsSuccess.MatchString(name) && p.isTest:
		p.evidence = max(p.evidence, tested)
		p.known.bind(call, yes)
	case p.stage == held && p.evidence != used && failsTest.MatchString(name) && isOnTest(call.Common()):
		p.evidence = doubted // the test may be complaining that the borrow succeeded
	default:
		p.predictResult(call, name)
	}

	return true
}

// predictResult takes an error that wraps another not to be nil, and a repeated
// len(x) or x.isPooled() to give the same answer.
func (p *path) predictResult(call *ssa.Call, name string) {
	isFailure := func(arg ssa.Value) bool { return alias.IsError(arg.Type()) && p.known.isNotNil(arg) }

	wraps := wrapsError.MatchString(name) || slices.ContainsFunc(call.Call.Args, isFailure)
	if wraps && alias.IsError(call.Type()) && p.stage == ended {
		p.known[nilness(term{value: call})] = no
	}

	operands := call.Operands(nil)
	if !call.Call.IsInvoke() && len(operands) > 1 {
		operands = operands[1:]
	}

	if len(operands) == 1 && (name == "len" || alias.IsBool(call.Type())) {
		p.known.ask(call, question{asks: name + "()", x: p.known.term(*operands[0])}, false)
	}
}

// forgetShared drops what a call may have overwritten: the locals that others assign.
// A field that is tested twice is taken to be a setting, and stays.
func (p *path) forgetShared() {
	maps.DeleteFunc(p.known, func(q question, answer term) bool {
		_, local := q.x.value.(*ssa.Alloc)

		return q.asks == content && local && answer != theError && !isPrivate(q.x.value)
	})
}
