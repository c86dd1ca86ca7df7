package traps

import (
	"go/types"
	"math"

	"golang.org/x/tools/go/analysis"
)

const (
	defaultMaxActive = 8 // commons-pool's
	noLimit          = math.MaxInt64
)

// A capacity is the fact of the least MaxActive that a pool's own package gives one of that type.
type capacity struct{ MaxActive int64 }

func (*capacity) AFact() {}

// Capacities hold the least MaxActive that each type of pool is seen to be given.
type Capacities map[*types.TypeName]int64

// Of gives how many loans a pool of some type is sure to allow. What is unknown counts as the default.
func (all Capacities) Of(pool types.Type) int64 {
	if known, ok := all[typeName(pool)]; ok {
		return known
	}

	return defaultMaxActive
}

func typeName(pool types.Type) *types.TypeName {
	named, ok := pointee(pool).(*types.Named)
	if !ok {
		return nil
	}

	return named.Obj()
}

func importCapacities(pass *analysis.Pass) Capacities {
	all := Capacities{}
	for _, fact := range pass.AllObjectFacts() {
		if known, ok := fact.Fact.(*capacity); ok {
			all[fact.Object.(*types.TypeName)] = known.MaxActive
		}
	}

	return all
}

func (all Capacities) note(p pool) {
	limit := int64(defaultMaxActive)

	switch active := p.config.get(maxActive).Value; {
	case active.Kind == exact && active.Number < 0:
		limit = noLimit
	case active.Kind == exact && active.Number > 0:
		limit = active.Number
	}

	if known, ok := all[typeName(p.typ)]; !ok || limit < known {
		all[typeName(p.typ)] = limit
	}
}

func (all Capacities) export(pass *analysis.Pass) {
	for name, limit := range all {
		if name.Pkg() == pass.Pkg {
			pass.ExportObjectFact(name, &capacity{MaxActive: limit})
		}
	}
}
