package gen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/huandu/xstrings"
)

// id gives the pool's form of a name in the templates.
func (p *pool) id(name string) *jen.Statement { return jen.Id(p.rename(name)) }

func (h *hook) glueName() string { return "thingPool" + xstrings.FirstRuneToUpper(h.name) }
func (h *hook) bitName() string  { return "thingPoolHook" + xstrings.FirstRuneToUpper(h.name) }

// hookList is the paragraph of the pool's doc comment that says what was bound.
func (p *pool) hookList(in *part) string {
	var list strings.Builder
	if b := p.bindings[keyedMakeHook]; b != nil && in.keyed {
		fmt.Fprintf(&list, "\n//   - make: %s, with the key", b.describe(p.value))
	}
	for _, h := range hooks {
		if b := p.bindings[h]; b != nil {
			fmt.Fprintf(&list, "\n//   - %s: %s", h.name, b.describe(p.value))
		}
	}
	if list.Len() == 0 {
		return "// No hook was bound at generation time."
	}
	return "// Hooks bound at generation time:" + list.String()
}

// addGlue writes what templates/pool/internal/bound/glue.go is the twin of.
func (p *pool) addGlue(file *jen.File) {
	file.Comment(p.rename("thingPoolBound is the set of hooks that were bound at generation time."))
	file.Const().Add(p.id("thingPoolBound")).Op("=").Add(p.boundSet(hooks...)).Line()
	file.Comment(p.rename("thingPoolMakeTakesContext is whether a make that takes a context was bound at generation time."))
	file.Const().Add(p.id("thingPoolMakeTakesContext")).Op("=").Lit(p.makeTakesContext()).Line()
	file.Comment("The functions below give each bound hook one signature. One that is not bound does nothing.")
	for _, h := range hooks {
		file.Add(p.hookFunc(h))
	}
}

// addTakeGlue writes what templates/pool/internal/pool/glue_take.go is the twin of.
func (p *pool) addTakeGlue(file *jen.File) {
	if p.leaseField == "" {
		return
	}

	file.Line().Comment(p.rename("thingPoolLeaseField returns the address of the field in which an object keeps its lease."))
	file.Func().Add(p.id("thingPoolLeaseField")).Params(jen.Id("v").Add(exprCode(p.value.expr))).Op("*").Add(p.id("ThingPoolLease")).
		Op("{").Return(jen.Op("&").Id("v").Dot(p.leaseField)).Op("}")
}

// addKeyedGlue writes what templates/pool/internal/bound/glue_keyed.go is the twin of.
func (p *pool) addKeyedGlue(file *jen.File) {
	file.Comment("These name the key's type and the pooled type inside functions, where a local could hide them.")
	file.Type().Defs(p.id("thingPoolKey").Op("=").Add(exprCode(p.key.expr)), p.id("thingPoolKeyedValue").Op("=").Add(exprCode(p.value.expr))).Line()
	file.Comment(p.rename("thingPoolKeyedMakeBound is whether a make that takes the key was bound at generation time."))
	file.Const().Add(p.id("thingPoolKeyedMakeBound")).Op("=").Lit(p.bindings[keyedMakeHook] != nil).Line()
	file.Comment(p.rename("thingPoolKeyedMake calls that make. The pool does not call it if there is none."))
	file.Add(p.hookFunc(keyedMakeHook))
}

// makeTakesContext reports on the make that is bound, with the key or without.
func (p *pool) makeTakesContext() bool {
	b := cmp.Or(p.bindings[keyedMakeHook], p.bindings[makeHook])
	return b != nil && b.takesContext
}

// boundSet spells the set of those hooks that are bound.
func (p *pool) boundSet(among ...*hook) *jen.Statement {
	var bits []string
	for _, h := range among {
		if p.bindings[h] != nil {
			bits = append(bits, h.bitName())
		}
	}
	if len(bits) == 0 {
		return p.id("thingPoolHooks").Call(jen.Lit(0))
	}
	return p.id(strings.Join(bits, " | "))
}

// local gives a name for a variable that does not hide the function it is used with.
func (p *pool) local(name string, callee reference) *jen.Statement {
	hidden := callee.name
	if callee.path != "" {
		hidden = p.importNames[callee.path].name
	}
	return jen.Id(freeName(name, func(name string) bool { return name == hidden }))
}

func (p *pool) hookFunc(h *hook) *jen.Statement {
	b := p.bindings[h]
	// Parameters have names only if the body uses one.
	ctx, v := jen.Null(), jen.Null()
	name, typ := p.parameter(h)
	if b != nil && typ != nil {
		ctx, v = jen.Id("_"), p.local(name, b.function)
	}
	if b != nil && b.takesContext {
		ctx = p.local("ctx", b.function)
	}

	var params []jen.Code
	if h.takesContext {
		params = append(params, ctx.Clone().Qual("context", "Context"))
	}
	if typ != nil {
		params = append(params, v.Clone().Add(exprCode(typ)))
	}
	function := jen.Func().Add(p.id(h.glueName())).Params(params...)
	switch h {
	case makeHook, keyedMakeHook:
		function.Params(exprCode(p.value.expr), jen.Error())
	default:
		function.Error()
	}

	var body []jen.Code
	switch {
	case b != nil:
		body = p.hookBody(b, p.hookCall(b, ctx, v), v)
	case h == makeHook || h == keyedMakeHook:
		body = []jen.Code{jen.Return(jen.Nil(), jen.Nil())}
	default:
		body = []jen.Code{jen.Return(jen.Nil())}
	}
	if len(body) > 1 {
		return function.Block(body...)
	}
	return function.Op("{").Add(body...).Op("}")
}

func (p *pool) hookCall(b *binding, ctx, v *jen.Statement) *jen.Statement {
	if !b.takesContext {
		ctx = jen.Null()
	}
	switch {
	case b.zero:
		return exprCode(p.value.zero)
	case b.method != nil:
		return v.Clone().Dot(b.method.Name()).Call(ctx)
	}
	return b.function.code().Call(ctx, v)
}

func (p *pool) hookBody(b *binding, call, v *jen.Statement) []jen.Code {
	switch {
	case b.boxed:
		// The variables are not in scope in the call that defines them, so they hide nothing.
		variables, err := jen.Id("made"), jen.Nil()
		if b.results == returnsValueError {
			variables, err = jen.List(jen.Id("made"), jen.Err()), jen.Err()
		}
		return []jen.Code{
			variables.Op(":=").Add(call),
			jen.If(jen.Id("made").Op("==").Nil()).Block(jen.Return(jen.Nil(), err).Comment("inside an interface it would not be nil")),
			jen.Return(jen.Id("made"), err),
		}
	case b.results == returnsValue:
		return []jen.Code{jen.Return(call, jen.Nil())}
	case b.results == returnsBool:
		refusal := jen.Qual("errors", "New").Call(jen.Lit(b.describe(p.value) + " returned false"))
		return []jen.Code{jen.If(jen.Op("!").Add(call)).Block(jen.Return(refusal)), jen.Return(jen.Nil())}
	case b.results == returnsError || b.results == returnsValueError:
		return []jen.Code{jen.Return(call)}
	case b.used.failure != nil || b.used.wipedCopy != nil:
		return b.used.body(call, v)
	}
	return []jen.Code{call, jen.Return(jen.Nil())}
}
