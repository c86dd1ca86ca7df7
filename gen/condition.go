package gen

import (
	"go/build/constraint"
	"go/version"
	"slices"
)

// A condition is the build constraints that must all hold. The zero condition always does.
type condition []constraint.Expr

func tagged(tag string) condition { return condition{&constraint.TagExpr{Tag: tag}} }

func (c condition) String() string {
	if c.always() {
		return "true"
	}
	return c.expr().String()
}

// expr needs at least one constraint.
func (c condition) expr() constraint.Expr {
	joined := c[0]
	for _, e := range c[1:] {
		joined = &constraint.AndExpr{X: joined, Y: e}
	}
	return joined
}

// and leaves out what is repeated or always holds.
func (c condition) and(d condition) condition {
	for _, e := range d {
		if both, ok := e.(*constraint.AndExpr); ok {
			c = c.and(condition{both.X, both.Y})
		} else if !slices.ContainsFunc(c, func(have constraint.Expr) bool { return have.String() == e.String() }) && !isConstant(e, true) {
			c = append(slices.Clip(c), e)
		}
	}
	return c
}

func anyOf(conditions []condition) condition {
	if len(conditions) == 0 || slices.ContainsFunc(conditions, condition.always) {
		return nil
	}
	joined := conditions[0].expr()
	for i, c := range conditions[1:] {
		if !slices.ContainsFunc(conditions[:i+1], func(have condition) bool { return have.String() == c.String() }) {
			joined = &constraint.OrExpr{X: joined, Y: c.expr()}
		}
	}
	return condition{}.and(condition{joined})
}

func (c condition) always() bool { return len(c) == 0 }
func (c condition) never() bool  { return !c.always() && isConstant(c.expr(), false) }

// isConstant reports whether e has this value under every set of tags that a pool can be built with.
// Past 16 tags it says no, which only costs a //go:build line that was not needed.
func isConstant(e constraint.Expr, value bool) bool {
	var tags []string
	for set := 0; set < 1<<len(tags); set++ {
		holds := e.Eval(func(tag string) bool { // Eval visits every tag, so the first round finds them all
			if tag == "ignore" || isOldRelease(tag) {
				return tag != "ignore"
			}
			if !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
			return set>>slices.Index(tags, tag)&1 == 1
		})
		if holds != value || len(tags) > 16 {
			return false
		}
	}
	return true
}

// isOldRelease reports whether tag names a release of Go that every pool needs.
func isOldRelease(tag string) bool {
	return version.IsValid(tag) && version.Compare(tag, "go"+minGoVersion) <= 0
}
