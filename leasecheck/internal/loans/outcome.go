package loans

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// An outcome is what the paths of a function give its caller.
type outcome struct {
	gift     *gift // on the first path that gives the loan
	givesNil bool  // on a path with no loan and no error
	givesAny bool  // something else, on such a path
}

func (p *path) noteOutcome(ret *ssa.Return) {
	if p.origin.kind != borrowed {
		return
	}

	carriesLoan := func(result ssa.Value) bool { return p.refs.Of(result).Any(p.carries) }

	switch {
	case p.stage != held || !slices.ContainsFunc(ret.Results, carriesLoan):
		p.noteNoGift(ret)
	case p.outcome.gift == nil && !p.handedOn && p.deferredBy == nil:
		p.outcome.gift = p.giftIn(ret)
	}
}

func (p *path) giftIn(ret *ssa.Return) *gift {
	given := gift{InObject: p.inObject, Optional: p.origin.Optional, Slots: p.origin.Slots}
	given.Keyed = p.origin.Keyed || isLookedUp(p.origin.value.(*ssa.Call))

	for _, result := range ret.Results {
		given.Results = append(given.Results, p.refs.Of(result))
		given.Literals = append(given.Literals, p.known.term(result).asLiteral(result.Type()))
		given.Owed = given.Owed || p.origin.Owed && p.canEndBy(result)
	}

	return &given
}

// isLookedUp reports whether a borrow is from a pool that a map, a list or a function gave.
func isLookedUp(borrow *ssa.Call) bool {
	if len(borrow.Call.Args) == 0 {
		return false
	}

	switch pool := borrow.Call.Args[0].(type) {
	case *ssa.Lookup, *ssa.Extract, *ssa.Phi, *ssa.TypeAssert:
		return true
	case *ssa.Call:
		return pool.Call.Signature().Params().Len() > 0
	case *ssa.UnOp:
		_, isElement := pool.X.(*ssa.IndexAddr)

		return isElement
	default:
		return false
	}
}

// canEndBy reports whether a caller that is given result has a plain way to end the loan.
func (p *path) canEndBy(result ssa.Value) bool {
	refs := p.refs.Of(result)
	if refs.Any(func(r alias.Ref) bool { return r.IsEnder() && r.IsShallow() }) {
		return true
	}

	if types.IsInterface(result.Type()) {
		return false
	}

	isInReach := func(r alias.Ref) bool { return p.carries(r) && r.IsDirect() || r.IsLease() && r.IsShallow() }

	return refs.Any(isInReach) || p.refs.Enders(result, result.Type()) != nil
}

func (p *path) noteNoGift(ret *ssa.Return) {
	fails := slices.ContainsFunc(ret.Results, func(result ssa.Value) bool {
		t := p.known.term(result)

		if alias.IsError(result.Type()) {
			return t != null && t != theError
		}

		return t == no
	})

	// The search goes past the borrow without beginning only to get to a later turn of a loop.
	isPastBorrow := p.stage == notBegun && p.origin.value.(*ssa.Call).Block().Dominates(ret.Block())
	if fails || p.borrowedToo || isPastBorrow {
		return
	}

	isSomething := func(result ssa.Value) bool { return p.known.term(result) != null && !alias.IsError(result.Type()) }

	if slices.ContainsFunc(ret.Results, isSomething) {
		p.outcome.givesAny = true
	} else {
		p.outcome.givesNil = true
	}
}

// noteGift makes a lender of the function, if it gives the loan to its caller.
func (s *search) noteGift() {
	given := s.outcome.gift
	if given == nil {
		return
	}

	given.Optional = given.Optional || s.outcome.givesNil
	given.Owed = given.Owed && !s.outcome.givesAny && s.budget > 0

	// Of a function that tries first and then waits, it is the wait that matters.
	owner := s.check(s.origin.value.Parent())
	waitsInstead := given.isLike(owner.Gift) && owner.Gift.Slots == 0 && given.Slots > 0

	if owner.Gift == nil || waitsInstead {
		owner.Gift = given
	}
}
