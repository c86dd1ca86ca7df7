package traps

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

const (
	defaultMaxActive = 8 // commons-pool's
	noLimit          = math.MaxInt64
)

// A capacity is the fact of how many loans the pool in a variable allows, or the pools of a type.
type capacity struct{ MaxActive int64 }

func (*capacity) AFact() {}

// Capacities hold the MaxActive of the pools whose constructors have been seen.
type Capacities struct {
	byObject map[types.Object]int64 // a package-level variable, or a pool's type
	byCall   map[token.Pos]int64    // the opening parenthesis of a constructor's call
}

// OfType gives the largest limit that a pool of some type is given, or else the default.
// It is unlimited only if they all are.
func (all Capacities) OfType(pool types.Type) int64 {
	if known, ok := all.byObject[typeName(pool)]; ok {
		return known
	}

	return defaultMaxActive
}

// OfVariable gives the limit of the pool that a package-level variable is declared with.
func (all Capacities) OfVariable(variable types.Object) (limit int64, ok bool) {
	limit, ok = all.byObject[variable]

	return limit, ok
}

// OfCall gives the limit of the pool that a call makes, if it is one of a constructor.
func (all Capacities) OfCall(parenthesis token.Pos) (limit int64, ok bool) {
	limit, ok = all.byCall[parenthesis]

	return limit, ok
}

func typeName(pool types.Type) types.Object {
	named, ok := pointee(pool).(*types.Named)
	if !ok {
		return nil
	}

	return named.Obj()
}

func importCapacities(pass *analysis.Pass) Capacities {
	all := Capacities{byObject: map[types.Object]int64{}, byCall: map[token.Pos]int64{}}
	for _, fact := range pass.AllObjectFacts() {
		if known, ok := fact.Fact.(*capacity); ok {
			all.byObject[fact.Object] = known.MaxActive
		}
	}

	return all
}

func (r *reader) noteCapacity(all Capacities, call inspector.Cursor, p pool) {
	active := p.config.get(maxActive).Value
	isKnown := active.Kind == exact && active.Number != 0

	limit := int64(defaultMaxActive)
	switch {
	case isKnown && active.Number < 0:
		limit = noLimit
	case isKnown:
		limit = active.Number
	}

	other, isSeen := all.byObject[typeName(p.typ)]
	isLargestLimit := limit != noLimit && (other == noLimit || limit > other)
	if !isSeen || isLargestLimit {
		all.byObject[typeName(p.typ)] = limit
	}

	if declaration, ok := call.Parent().Node().(*ast.ValueSpec); ok {
		variable, _ := r.info.Defs[declaration.Names[call.ParentEdgeIndex()]].(*types.Var)
		if variable != nil && isGlobal(variable) {
			all.byObject[variable] = limit
		}
	}

	if !isKnown { // a function that works out its pool's size is taken to have done so for its own loops
		limit = noLimit
	}

	all.byCall[call.Node().(*ast.CallExpr).Lparen] = limit
}

func (all Capacities) export(pass *analysis.Pass) {
	for object, limit := range all.byObject {
		if object.Pkg() == pass.Pkg {
			pass.ExportObjectFact(object, &capacity{MaxActive: limit})
		}
	}
}
