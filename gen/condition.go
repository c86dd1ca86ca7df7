package gen

import (
	"go/build/constraint"
	"slices"
)

// A condition is a build constraint, or one of two constants. The zero condition always holds.
type condition struct {
	expr  constraint.Expr // nil for a constant
	never bool
}

func (c condition) always() bool { return c.expr == nil && !c.never }

func (c condition) String() string {
	switch {
	case c.never:
		return "ignore"
	case c.expr == nil:
		return "true"
	}
	return c.expr.String()
}

func tagged(tag string) condition { return condition{expr: &constraint.TagExpr{Tag: tag}} }

func (c condition) not() condition {
	switch e := c.expr.(type) {
	case nil:
		return condition{never: !c.never}
	case *constraint.NotExpr:
		return condition{expr: e.X}
	}
	return condition{expr: &constraint.NotExpr{X: c.expr}}
}

// and leaves out a side that the other makes redundant.
func (c condition) and(d condition) condition {
	switch {
	case c.implies(d):
		return c
	case d.implies(c):
		return d
	}
	return both(c, d)
}

func (c condition) implies(d condition) bool { return either(c.not(), d).isTautology() }

func both(c, d condition) condition {
	switch {
	case c.never || d.always():
		return c
	case d.never || c.always():
		return d
	}
	return condition{expr: &constraint.AndExpr{X: c.expr, Y: d.expr}}
}

func either(c, d condition) condition {
	switch {
	case c.always() || d.never:
		return c
	case d.always() || c.never:
		return d
	}
	return condition{expr: &constraint.OrExpr{X: c.expr, Y: d.expr}}
}

// anyOf joins conditions without repeats, and gives the constant if they cover every case.
func anyOf(conditions []condition) condition {
	result := condition{never: true}
	var seen []string
	for _, c := range conditions {
		if !slices.Contains(seen, c.String()) {
			seen = append(seen, c.String())
			result = either(result, c)
		}
	}
	if result.isTautology() {
		return condition{}
	}
	return result
}

// substitute replaces each tag, and folds the constants that result.
func (c condition) substitute(replace func(tag string) condition) condition {
	sub := func(e constraint.Expr) condition { return condition{expr: e}.substitute(replace) }
	switch e := c.expr.(type) {
	case *constraint.TagExpr:
		return replace(e.Tag)
	case *constraint.NotExpr:
		return sub(e.X).not()
	case *constraint.AndExpr:
		return both(sub(e.X), sub(e.Y))
	case *constraint.OrExpr:
		return either(sub(e.X), sub(e.Y))
	}
	return c
}

// isTautology reports whether c holds under every set of tags. The search is
// exponential, so past a budget it says no, which only costs a longer constraint.
func (c condition) isTautology() bool {
	budget := 2000
	var holds func(condition) bool
	holds = func(c condition) bool {
		if budget--; c.expr == nil || budget < 0 {
			return c.always()
		}
		var pivot string
		c.expr.Eval(func(tag string) bool { pivot = tag; return false })
		assume := func(value bool) condition {
			return c.substitute(func(tag string) condition {
				if tag == pivot {
					return condition{never: !value}
				}
				return tagged(tag)
			})
		}
		return holds(assume(false)) && holds(assume(true))
	}
	return holds(c)
}
