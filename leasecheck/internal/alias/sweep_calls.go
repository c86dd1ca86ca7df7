package alias

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

func (s *sweep) call(instruction *ssa.Call) {
	if builtinName(instruction.Common()) != "" {
		s.Evaluate(instruction)

		return
	}

	call := s.program.Resolve(instruction.Common())
	s.waitBy(call)

	s.inherit(call, true)
	s.consume(call)
	s.reachInputs(s.Run(call, instruction)...)
}

func (s *sweep) runDefers() {
	for _, deferred := range slices.Backward(s.defers) {
		call := s.program.Resolve(deferred.Common())
		s.waitBy(call)
		s.inherit(call, false)
		s.Run(call, nil)
	}
}

// inherit takes over the effects of a call, which is sure to be made or not.
func (s *sweep) inherit(call Call, isSure bool) {
	for _, refs := range s.Affected(call, Shares) {
		s.share(refs)
	}

	for _, refs := range s.Affected(call, Publishes) {
		s.published = s.published.With(refs)
	}

	for effect, refs := range s.Affected(call, Shows, Lends, Keeps) {
		s.note(effect.Action, refs, false)
	}

	for effect, refs := range s.Affected(call, Reads, Replaces, Returns, Invalidates, Detaches, Checks) {
		s.note(effect.Action, refs.Where(Ref.IsDirect), isSure && effect.Always)
	}
}

// consume forgets what was stored in an input that is now passed on. Then the store was for that call's sake.
func (s *sweep) consume(call Call) {
	for _, input := range call.Inputs {
		if !s.Of(input).Any(Ref.IsDirect) {
			continue
		}

		for _, held := range s.Of(input) {
			if s.Consumes(call, held) {
				s.clear(input, held.At)
			}
		}
	}
}

func (s *sweep) choose(choice *ssa.Select) {
	for _, arm := range choice.States {
		if arm.Dir == types.SendOnly {
			s.share(s.Of(arm.Send))
		}
	}

	if slices.ContainsFunc(choice.States, IsAwaited) {
		s.wait()
	}
}

func (s *sweep) share(refs Refs) {
	s.lose(refs)
	s.shared = s.shared.With(refs)
}

func (s *sweep) wait() {
	s.waits = true
	s.shared = nil
}

// waitBy does not let Waits spread from one package to the next, or nearly every function would have it.
func (s *sweep) waitBy(call Call) {
	if !call.MayWait() {
		return
	}

	isOwn := call.Callee == nil || call.Callee.Pkg() == s.program.pass.Pkg
	s.waits = s.waits || call.isNamedWait() || call.Waits && isOwn
	s.shared = nil
}
