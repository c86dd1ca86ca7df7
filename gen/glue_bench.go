package gen

import (
	"go/types"

	"github.com/dave/jennifer/jen"
)

// addBenchGlue writes what templates/pool/internal/benchmark/glue_bench.go is the twin of.
func (p *pool) addBenchGlue(file *jen.File) {
	b, factory := jen.Null(), p.id("ThingPoolFactory")
	var comment string
	caveat := "The objects were never used, so a pool may save far more than this shows. Name a func(" + p.value.String() + ") with -bench-use."
	var mayRun *jen.Statement
	switch made := p.bindings[makeHook]; {
	case p.benchFactory != "":
		b = p.local("b", reference{name: p.benchFactory})
		factory, mayRun = jen.Id(p.benchFactory).Call(b), p.id("thingPoolBound")
		comment = "the package's own factory, and every bound hook."
	case p.benchUse != "":
		factory, mayRun = factory.Values(), p.id("thingPoolBound")
		comment = "real objects, and every bound hook."
	case made != nil && made.zero && !p.resetNeedsAFilledField():
		factory, mayRun = factory.Values(), p.boundSet(makeHook, resetHook)
		if reset := p.bindings[resetHook]; reset != nil && reset.used.failure != nil { // what can fail may do I/O
			mayRun = p.boundSet(makeHook)
		}
		comment = "real objects, and only the hooks that do no I/O."
	default:
		standIn := jen.Func().Params(jen.Qual("context", "Context")).Params(p.id("thingPoolBenchValue"), jen.Error()).
			Block(jen.Return(p.standIn(), jen.Nil()))
		factory, mayRun = factory.Values(jen.Id("Make").Op(":").Add(standIn)), p.boundSet()
		comment = "stand-in objects and no hooks, which need real ones."
		caveat = "The objects were stand-ins and were never used, so this shows only what the pools cost. Name a func(" + p.value.String() + ") with -bench-use."
	}
	file.Comment(p.rename("thingPoolBenchSetup gives the benchmarks " + comment))
	file.Func().Add(p.id("thingPoolBenchSetup")).Params(b.Clone().Op("*").Qual("testing", "B")).
		Params(p.id("ThingPoolFactory"), p.id("thingPoolHooks")).Block(jen.Return(factory, mayRun)).Line()

	v, use := jen.Null(), jen.Null()
	if p.benchUse != "" {
		v = p.local("v", reference{name: p.benchUse})
		use, caveat = jen.Id(p.benchUse).Call(v), ""
	}
	file.Comment(p.rename("thingPoolBenchValue names the pooled type inside functions, where a local could hide it."))
	file.Type().Add(p.id("thingPoolBenchValue")).Op("=").Add(exprCode(p.value.expr)).Line()
	file.Comment(p.rename("thingPoolBenchCaveat says what the benchmarks leave out, if anything. poolgen bench reads it."))
	file.Const().Add(p.id("thingPoolBenchCaveat")).Op("=").Lit(caveat).Line()
	file.Comment(p.rename("thingPoolBenchUse is what each operation does with its object."))
	file.Func().Add(p.id("thingPoolBenchUse")).Params(v.Clone().Add(p.id("thingPoolBenchValue"))).Op("{").Add(use).Op("}")
}

// resetNeedsAFilledField reports whether reset is promoted from an embedded
// pointer or interface, which is nil in a zero object.
func (p *pool) resetNeedsAFilledField() bool {
	reset := p.bindings[resetHook]
	if reset == nil || reset.method == nil {
		return false
	}
	_, path, _ := types.LookupFieldOrMethod(p.value.typ, false, reset.method.Pkg(), reset.method.Name())
	holder := pointee(p.value.typ)
	for _, field := range path[:len(path)-1] {
		if holder = holder.Underlying().(*types.Struct).Field(field).Type(); isOwnValue(holder) {
			return true
		}
	}
	return false
}

// standIn gives a V that is not nil and is never used. It spells no part of
// the type but V itself, as the parts may be private to another package.
func (p *pool) standIn() *jen.Statement {
	if p.value.zero != nil {
		return exprCode(p.value.zero)
	}
	v := p.id("thingPoolBenchValue")
	reflected := jen.Qual("reflect", "TypeFor").Types(v).Call()
	switch p.value.typ.Underlying().(type) {
	case *types.Interface:
		return jen.New(jen.Struct(v))
	case *types.Chan:
		return jen.Make(v)
	case *types.Signature:
		return jen.Qual("reflect", "MakeFunc").Call(reflected, jen.Nil()).Dot("Interface").Call().Assert(v)
	}
	return jen.Qual("reflect", "New").Call(reflected.Clone().Dot("Elem").Call()).
		Dot("Convert").Call(reflected).Dot("Interface").Call().Assert(v)
}
