package loans

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// An origin is a value by which a loan enters a function.
type origin struct {
	value ssa.Value
	kind  originKind
	gift
}

type originKind int

const (
	borrowed       originKind = iota // by a call of a lender
	lentToCallback                   // as a parameter, until the function returns
	found                            // in a parameter, a field or a channel, with no word on who must end it
)

// originsIn gives the origins in a function, other than a callback's parameter.
func (c *checker) originsIn(fn *ssa.Function) []origin {
	var origins []origin
	var others []ssa.Value

	for _, parameter := range fn.Params {
		others = append(others, parameter)
	}

	for value := range alias.Instructions[ssa.Value](fn) {
		if given := c.giftOf(value); given != nil {
			origins = append(origins, origin{value: value, kind: borrowed, gift: *given})
		} else if !c.isCopy(value) {
			others = append(others, value)
		}
	}

	if !c.mayEndLoan(fn) {
		return origins
	}

	for _, value := range others {
		if refs := carriedBy(value.Type()); refs != nil {
			given := gift{Results: []alias.Refs{refs}, InObject: refs.Is(alias.Object) || refs.Is(alias.Lease)}
			origins = append(origins, origin{value: value, kind: found, gift: given})
		}
	}

	return origins
}

func (c *checker) giftOf(value ssa.Value) *gift {
	call, ok := value.(*ssa.Call)
	if !ok {
		return nil
	}

	resolved := c.program.Resolve(call.Common())
	given := c.lenderOf(resolved).Gift

	if fn, ok := resolved.Callee.(*types.Func); ok && shape.PoolMethod(fn) == "Borrow" {
		if limit, ok := c.capacityOf(resolved.Input(0)); ok {
			given.Slots = limit
		}
	}

	return given
}

// capacityOf gives the MaxActive of a pool that is in a package-level variable, or was made in this function.
func (c *checker) capacityOf(pool ssa.Value) (limit int64, ok bool) {
	switch pool := source(pool).(type) {
	case *ssa.Extract:
		return c.capacityOf(pool.Tuple)
	case *ssa.Call:
		return c.capacities.OfCall(pool.Pos())
	case *ssa.UnOp:
		if variable, ok := pool.X.(*ssa.Global); ok {
			return c.capacities.OfVariable(variable.Object())
		}
	}

	return 0, false
}

// isCopy reports whether a value is followed already, as part of another origin's loan.
func (c *checker) isCopy(value ssa.Value) bool {
	switch value := value.(type) {
	case *ssa.Phi, *ssa.Alloc, *ssa.ChangeType:
		return true
	case *ssa.Extract:
		return c.giftOf(value.Tuple) != nil
	case *ssa.UnOp:
		return isPrivate(value.X)
	case *ssa.Call:
		return leaseMethod(value.Common()) == "Value"
	default:
		return false
	}
}

func (c *checker) mayEndLoan(fn *ssa.Function) bool {
	for call := range alias.Instructions[ssa.CallInstruction](fn) {
		if c.program.Resolve(call.Common()).MayEnd() {
			return true
		}
	}

	return false
}

// carriedBy gives the Refs that any value of a type has, if it is a lease or holds one.
func carriedBy(t types.Type) alias.Refs {
	if shape.IsLease(t) {
		return alias.Itself(alias.Lease)
	}

	if shape.OwnLease(t) != nil {
		return alias.Itself(alias.Object)
	}

	lease, object := shape.Wrapped(t)
	if lease == nil {
		return nil
	}

	refs := alias.Refs{alias.InField(t, lease.Name(), alias.Lease)}
	if object != nil {
		refs = append(refs, alias.InField(t, object.Name(), alias.Object))
	}

	return refs
}

// begin starts the loan. The path goes on as if the borrow had succeeded, since one that fails holds no lease.
func (p *path) begin() {
	p.stage = held
	p.evidence = tested
	p.inObject = p.origin.InObject

	switch value := p.origin.value.(type) {
	case *ssa.Call:
		p.refs.SetResults(value, p.origin.Results)
		p.assumeSuccess(value)
	case *ssa.UnOp:
		p.refs.Set(value, p.origin.Results[0])
		p.findInMemory(value)
	default:
		p.refs.Set(value, p.origin.Results[0])
	}
}

func (p *path) assumeSuccess(borrow *ssa.Call) {
	for _, user := range *borrow.Referrers() {
		result, ok := user.(*ssa.Extract)

		switch {
		case !ok:
		case alias.IsError(result.Type()):
			p.evidence = untested
			p.known.bind(result, theError)
		case p.origin.Literals != nil && p.origin.Literals[result.Index] != "":
			p.known.bind(result, literalTerm(p.origin.Literals[result.Index]))
		}
	}
}

func (p *path) findInMemory(load *ssa.UnOp) {
	if load.Op != token.MUL {
		return
	}

	p.refs.Found(load, p.origin.Results[0])

	if variable, ok := load.X.(*ssa.FreeVar); ok {
		for _, object := range capturedObjects(variable) {
			p.refs.Set(object, alias.Itself(alias.Object).Behind())
		}
	}
}

// isThrownAway reports whether the lease that borrow gives is never named, kept or ended.
func isThrownAway(borrow ssa.Value) bool {
	return hasLease(borrow.Type()) && !slices.ContainsFunc(*borrow.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Extract:
			return shape.IsLease(user.Type()) && !isThrownAway(user)
		case *ssa.DebugRef:
			return user.Object() != nil
		case *ssa.Call:
			method := leaseMethod(user.Common())

			return method != "Value" && method != "Ended"
		default:
			return true
		}
	})
}

func hasLease(t types.Type) bool {
	results, ok := t.(*types.Tuple)
	if !ok {
		return shape.IsLease(t)
	}

	for result := range results.Variables() {
		if shape.IsLease(result.Type()) {
			return true
		}
	}

	return false
}
