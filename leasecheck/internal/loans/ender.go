package loans

import (
	"go/token"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A function that is given a loan need not end it. But one whose name says that it does, and that does on some path,
// must not skip that because a last use failed, or because the object has grown too large.
var promisesEnd = regexp.MustCompile(`^(?i:close|free|release|put|return|recycle)(?P<noun>[A-Z].*)?$`)

// isEnder reports whether the loan is a parameter of a function that promises to end it.
func (s *search) isEnder() bool {
	parameter, ok := s.origin.value.(*ssa.Parameter)
	if !ok || s.origin.kind != found {
		return false
	}

	// A name like PutRecord may as well mean a write, which can fail.
	match := promisesEnd.FindStringSubmatch(parameter.Parent().Name())
	hasResults := parameter.Parent().Signature.Results().Len() > 0

	return match != nil && (match[promisesEnd.SubexpIndex("noun")] == "" || !hasResults)
}

// givesUp reports whether a branch is taken because of trouble with the object.
func (p *path) givesUp(condition ssa.Value, successor int) bool {
	comparison, ok := condition.(*ssa.BinOp)
	if !ok || p.stage != held || !p.isEnder() {
		return false
	}

	subject := comparison.X
	if result, ok := subject.(*ssa.Extract); ok {
		subject = result.Tuple
	}

	call, ok := subject.(*ssa.Call)
	if !ok {
		return false
	}

	isOfObject := func(r alias.Ref) bool { return r.Root == alias.Object }

	if name := alias.CalleeName(call.Common()); name == "cap" || name == "Cap" {
		return slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool { return p.refs.Of(arg).Any(isOfObject) })
	}

	isFailure := alias.IsError(comparison.X.Type()) && p.known.term(comparison.Y) == null &&
		(comparison.Op == token.NEQ) == (successor == 0)

	return isFailure && p.refs.Touched(p.program.Resolve(call.Common())).Any(isOfObject)
}

// noteBrokenPromise notes a return on which an ender has given up.
func (p *path) noteBrokenPromise(at token.Pos) {
	if p.gaveUp && p.stage == held && !p.handedOn && p.deferredBy == nil && !p.isTest {
		p.brokenPromises = append(p.brokenPromises, at)
	}
}

func (s *search) reportBrokenPromises() {
	if !s.keepsPromise {
		return
	}

	for _, at := range s.brokenPromises {
		s.report.add(at, "%s ends the loan on other paths, but not on this one", s.origin.value.Parent().Name())
	}
}
