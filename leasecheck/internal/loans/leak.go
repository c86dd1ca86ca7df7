package loans

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A leak is a path that loses the lease, unless one of the unknown calls on it took the loan over.
type leak struct {
	at    token.Pos // the return, or none if the path comes back to the borrow
	shown []showing
}

// isOwing reports whether the path would lose an object if it stopped here.
func (p *path) isOwing() bool {
	if !p.origin.Owed || p.stage != held || p.handedOn || p.excused || p.deferredBy != nil {
		return false
	}

	// A test may mean a borrow to fail, and drops objects as it would sync.Pool's. A bare lease it must end.
	if p.isTest {
		return p.evidence != doubted && p.origin.Results[0].Is(alias.Lease)
	}

	return p.evidence != doubted || isThrownAway(p.origin.value)
}

func (p *path) noteLeak(at token.Pos) {
	switch {
	case !p.isOwing():
	case p.wipedAt.IsValid() && !p.inObject && !p.isShown:
		p.report.add(p.wipedAt, "this wipes the lease in the pooled object, so nothing can give it back")
	default:
		p.leaks = append(p.leaks, leak{at: at, shown: p.shown})
	}
}

// borrowAgain handles a path that comes back to the borrow with its loan. It reports whether the path goes on.
func (p *path) borrowAgain() (goesOn bool) {
	if p.deferredBy != nil && !p.handedOn {
		p.reportDeferInLoop()
	}

	for _, refs := range p.refs.All() {
		if refs.Any(p.carries) {
			return true
		}
	}

	p.noteLeak(token.NoPos)

	return !p.isOwing()
}

func (s *search) reportLeak() {
	certain := slices.DeleteFunc(s.leaks, func(l leak) bool {
		return slices.ContainsFunc(l.shown, func(shown showing) bool { return !s.isHarmless(shown) })
	})
	if len(certain) == 0 {
		return
	}

	at := s.report.callStart(s.origin.value.(*ssa.Call))
	returning := slices.IndexFunc(certain, func(l leak) bool { return l.at.IsValid() })

	subject, fate := "the lease", "ended"
	if s.origin.Results[0].Is(alias.Object) && s.origin.InObject {
		subject, fate = "the pooled object", "given back"
	}

	switch {
	case isThrownAway(s.origin.value):
		s.report.add(at, "the lease is thrown away, so its object can never be returned")
	case returning >= 0:
		line := s.report.line(certain[returning].at)
		s.report.add(at, "%s is not %s on the path that returns at line %d", subject, fate, line)
	default:
		s.report.add(at, "%s is not %s on a path that comes back to borrow again", subject, fate)
	}
}
