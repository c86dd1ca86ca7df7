package loans

import (
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A loan is what one path has done with the lease.
type loan struct {
	stage    stage
	evidence evidence

	handedOn    bool // someone else may end it
	mayDetach   bool // and may have detached the object, whose memory is then safe
	isShown     bool // see showing
	excused     bool // see guardsEnd and asksIfPresent
	gaveUp      bool // see givesUp
	borrowedToo bool // the function has started another loan

	inObject bool      // the object holds the lease
	wipedAt  token.Pos // where it stopped doing so

	deferredBy *ssa.Defer
	endedBy    ssa.CallInstruction // set at stage ended
	destroyed  bool                // by that call, so that nobody uses its memory again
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

// carries reports whether the loan can be ended by what ref stands for.
func (p *path) carries(ref alias.Ref) bool {
	return ref.IsLease() || ref.IsEnder() || ref.IsObject() && p.inObject
}

// handOn notes that refs have gone where the search cannot follow.
func (p *path) handOn(refs alias.Refs) {
	p.handedOn = p.handedOn || refs.Any(p.carries)
	p.mayDetach = p.mayDetach || refs.Any(alias.Ref.IsLease)
}

func isLeaseOrEnder(ref alias.Ref) bool { return ref.IsLease() || ref.IsEnder() }
