package loans

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A lender is the fact that a function starts a loan for its caller.
type lender struct {
	Gift      *gift
	Callbacks []callback
}

func (*lender) AFact() {}

func (l *lender) String() string { return fmt.Sprint(l.Gift, l.Callbacks) }

// A gift is a loan in a function's results.
type gift struct {
	Results  []alias.Refs
	Literals []string // the results that are constants when there is a loan, as a term has them

	Owed     bool // the caller must end it or hand it on. Not so if there may be none, or no way to end it
	Optional bool // the caller may get nil, and no error
	InObject bool // the object holds the lease
	Keyed    bool // which slots it takes depends on the arguments

	Slots int64 // with this many loans, another hangs. It is 0 if none does
}

func (g *gift) isLike(other *gift) bool {
	return g != nil && other != nil && slices.EqualFunc(g.Results, other.Results, slices.Equal)
}

// A callback is a function argument that is called with a loan, which then ends.
type callback struct {
	Input     int // of the lender
	Parameter int // of the callback
	Refs      alias.Refs
}

// poolLender describes a method of a pool.
func (c *checker) poolLender(fn *types.Func) *lender {
	parameters := fn.Signature().Params().Len()
	lease := alias.Itself(alias.Lease)
	object := alias.Itself(alias.Object)

	switch shape.PoolMethod(fn) {
	case "Borrow":
		slots := c.capacities.OfType(fn.Signature().Recv().Type())

		return &lender{Gift: &gift{Results: []alias.Refs{lease, nil}, Owed: true, Slots: slots, Keyed: parameters > 1}}
	case "TryBorrow":
		return &lender{Gift: &gift{Results: []alias.Refs{lease, nil}, Owed: true}}
	case "Get":
		return &lender{Gift: &gift{Results: []alias.Refs{lease}, Owed: true}}
	case "Take":
		return &lender{Gift: &gift{Results: []alias.Refs{object}, Owed: true, InObject: true}}
	case "Do":
		return &lender{Callbacks: []callback{{Input: parameters, Refs: object}}}
	default:
		return new(lender)
	}
}

// lenderOf tells how the function that a call runs lends.
func (c *checker) lenderOf(call alias.Call) *lender {
	switch {
	case call.Literal != nil:
		return c.check(call.Literal)
	case call.Callee != nil:
		return c.lenderNamed(call.Callee)
	default:
		return new(lender)
	}
}

func (c *checker) lenderNamed(object types.Object) *lender {
	if fn, ok := object.(*types.Func); ok && shape.PoolMethod(fn) != "" {
		return c.poolLender(fn)
	}

	agreed := new(lender)
	if object.Pkg() != c.pass.Pkg {
		c.pass.ImportObjectFact(object, agreed)

		return agreed
	}

	// An interface's method lends only if all its implementations do, and in the same way.
	for i, body := range c.program.Bodies(object) {
		own := c.check(body)
		if i == 0 {
			*agreed = *own

			continue
		}

		agreed.Callbacks = nil
		if !own.Gift.isLike(agreed.Gift) {
			agreed.Gift = nil
		}
	}

	return agreed
}

func (c *checker) exportLenders() {
	for _, object := range c.program.Callables() {
		if fact := c.lenderNamed(object); fact.Gift != nil || fact.Callbacks != nil {
			c.pass.ExportObjectFact(object, fact)
		}
	}
}

// followCallbacks follows the loans that a call makes to the functions that it is given.
func (c *checker) followCallbacks(instruction *ssa.Call) {
	call := c.program.Resolve(instruction.Common())

	for _, lent := range c.lenderOf(call).Callbacks {
		argument := call.Input(alias.Root(lent.Input))
		c.noteCallback(argument, lent)

		fn := alias.FunctionOf(source(argument))
		if fn == nil || lent.Parameter >= len(fn.Params) || c.callbacks[fn.Params[lent.Parameter]] {
			continue
		}

		parameter := fn.Params[lent.Parameter]
		c.callbacks[parameter] = true

		given := gift{Results: []alias.Refs{lent.Refs}}
		c.follow(origin{value: parameter, kind: lentToCallback, gift: given}, functionBudget)
	}
}

// noteCallback makes a lender of the function that has function as a parameter, if there is one.
func (c *checker) noteCallback(function ssa.Value, lent callback) {
	if converted, ok := function.(*ssa.ChangeType); ok {
		function = converted.X
	}

	parameter, ok := source(function).(*ssa.Parameter)
	if !ok {
		return
	}

	owner := c.check(parameter.Parent())
	lent.Input = slices.Index(parameter.Parent().Params, parameter)

	isKnown := slices.ContainsFunc(owner.Callbacks, func(known callback) bool {
		return known.Input == lent.Input && known.Parameter == lent.Parameter
	})
	if !isKnown {
		owner.Callbacks = append(owner.Callbacks, lent)
	}
}
