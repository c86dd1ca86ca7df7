//go:build go1.22

package benchmark

import (
	"testing"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// A thingPoolBenchSubject is a pool under measurement. An indirect call would be a
// good part of the fastest operations, so each subject spells out the same loops.
type thingPoolBenchSubject interface {
	// cycle borrows, uses and returns an object, n times.
	// Any number of goroutines may call it at once.
	cycle(n int) error

	// burst does n operations in rounds. A round borrows and uses every object, and
	// then returns them all. Only one goroutine may call it at a time.
	burst(n int) error
}

// A thingPoolBenchBounded is a subject that limits its objects, so that a borrow may wait.
type thingPoolBenchBounded interface {
	// hold borrows and uses an object, yields the processor if asked, and returns the object.
	// Unless wait is nil, it stores there how long the borrow took.
	hold(wait *time.Duration, yield bool) error
}

// A thingPoolBenchImpl is one of the implementations that are compared.
type thingPoolBenchImpl struct {
	name string // follows "impl=" in the name of a sub-benchmark

	// open gives a subject with room for that many objects. Of the hooks that were bound at
	// generation time, it runs only the allowed ones. b's cleanup destroys every object.
	open func(b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject
}

// thingPoolBenchImpls lists the generated pool, and then its rivals.
func thingPoolBenchImpls() []thingPoolBenchImpl {
	unpooled := thingPoolBenchImpl{name: "new", open: openThingPoolBenchUnpooled}
	return append(thingPoolBenchBoundedImpls(), thingPoolBenchSyncImpl(), unpooled)
}

// thingPoolBenchBoundedImpls lists those whose subjects implement [thingPoolBenchBounded].
func thingPoolBenchBoundedImpls() []thingPoolBenchImpl {
	signalling := thingPoolBenchCondOpener{broadcast: false}
	broadcasting := thingPoolBenchCondOpener{broadcast: true}

	return []thingPoolBenchImpl{
		thingPoolBenchGeneratedImpl(),
		{name: "cond", open: signalling.open},
		{name: "cond-broadcast", open: broadcasting.open},
	}
}

// thingPoolBenchHeldImpls lists the generated pool with a preset and without, and sync.Pool.
func thingPoolBenchHeldImpls() []thingPoolBenchImpl {
	return []thingPoolBenchImpl{
		{name: "poolgen", open: openThingPoolBenchPreset},
		{name: "poolgen-default", open: openThingPoolBenchDefault},
		thingPoolBenchSyncImpl(),
	}
}

func thingPoolBenchGeneratedImpl() thingPoolBenchImpl {
	return thingPoolBenchImpl{name: "poolgen", open: openThingPoolBenchGenerated}
}

func thingPoolBenchSyncImpl() thingPoolBenchImpl {
	return thingPoolBenchImpl{name: "syncpool", open: openThingPoolBenchSync}
}
