//go:build go1.22

// Package benchmark holds the generated benchmarks, and the pools that they compare with.
package benchmark

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// BenchmarkThingPool compares the pool with a sync.Cond pool, with sync.Pool and
// with no pool. One operation is a borrow, a use and a return. For a table and a
// verdict, run poolgen bench.
func BenchmarkThingPool(b *testing.B) {
	if thingPoolBenchCaveat != "" {
		fmt.Println("# ThingPool:", thingPoolBenchCaveat)
	}
	thingPoolBenchRun(b, thingPoolBenchSetup, thingPoolBenchAsked)
}

// A thingPoolBenchSetupFunc gives a new subject its factory, and the bound hooks that it may run.
type thingPoolBenchSetupFunc func(*testing.B) (api.ThingPoolFactory, bound.Hooks)

// thingPoolBenchRun runs a sub-benchmark for each workload and implementation.
// poolgen bench knows their names.
func thingPoolBenchRun(b *testing.B, setup thingPoolBenchSetupFunc, request thingPoolBenchRequest) {
	run := func(name string, impl thingPoolBenchImpl, workload func(thingPoolBenchRunner)) {
		b.Run(name, func(b *testing.B) {
			meter := newThingPoolBenchMeter(b, request.resultFile)
			workload(thingPoolBenchRunner{meter: meter, impl: impl, setup: setup})
			meter.publish()
		})
	}
	compare := func(name string, impls []thingPoolBenchImpl, workload func(thingPoolBenchRunner)) {
		for _, impl := range impls {
			run("workload="+name+"/impl="+impl.name, impl, workload)
		}
	}

	if request.trial {
		run("trial", thingPoolBenchGeneratedImpl(), thingPoolBenchRunner.reportTrial)
		return
	}
	if request.clients > 0 {
		name := fmt.Sprintf("workload=clients-%d/impl=poolgen/maxactive=%d", request.clients, request.maxActive)
		run(name, thingPoolBenchGeneratedImpl(), func(r thingPoolBenchRunner) { r.sized(request) })
		return
	}

	compare("serial", thingPoolBenchImpls(), thingPoolBenchRunner.serial)
	compare("parallel", thingPoolBenchImpls(), thingPoolBenchRunner.parallel)
	compare("burst", thingPoolBenchImpls(), thingPoolBenchRunner.burst)
	compare("saturated", thingPoolBenchBoundedImpls(), thingPoolBenchRunner.saturated)

	held := request.held // chosen once, so that every implementation holds as many
	compare("held", thingPoolBenchHeldImpls(), func(r thingPoolBenchRunner) {
		if held == 0 {
			held = r.try().objectsToHold()
		}
		r.held(held)
	})
}

// A thingPoolBenchRunner runs one workload on one implementation.
type thingPoolBenchRunner struct {
	meter *thingPoolBenchMeter
	impl  thingPoolBenchImpl
	setup thingPoolBenchSetupFunc
}

// serial has one goroutine reuse one object.
func (r thingPoolBenchRunner) serial() {
	const objects = 1
	subject := r.open(objects)
	r.warmUp(subject, objects)

	r.meter.measure(r.meter.b.N, subject.cycle)
}

// parallel has a goroutine and an object for each processor, so nobody needs to wait.
func (r thingPoolBenchRunner) parallel() {
	objects := runtime.GOMAXPROCS(0)
	subject := r.open(objects)
	thingPoolBenchSpread(r.meter, subject, objects)
	r.warmUp(subject, objects)

	thingPoolBenchParallel(r.meter, subject, r.wholeTurns(objects))
}

// burst has one goroutine borrow several objects before it returns any.
func (r thingPoolBenchRunner) burst() {
	const objects = 8
	subject := r.open(objects)
	r.warmUp(subject, objects)

	r.meter.measure(r.wholeTurns(objects), subject.burst)
}

// held is a burst of more objects than the default MaxIdle keeps.
// b.N counts turns here, so that package testing finds it in few tries: each has to make all the objects.
func (r thingPoolBenchRunner) held(objects int) {
	subject := r.open(objects)

	// The system maps memory when it is first written, which for a table may be at its first reset.
	// A run has too few turns to hide that.
	const warmUpTurns = 2
	r.warmUp(subject, warmUpTurns*objects)

	r.meter.measure(r.meter.b.N*objects, subject.burst)
	r.meter.report(float64(objects), "held-objects")
}

// saturated has many goroutines compete for a few objects.
func (r thingPoolBenchRunner) saturated() {
	const (
		objects    = 4
		goroutines = 64
	)
	subject := r.open(objects)
	r.warmUp(subject, objects)

	crowd := thingPoolBenchCrowd{goroutines: goroutines, ops: r.wholeTurns(goroutines), yield: true}
	crowd.run(r.meter, subject.(thingPoolBenchBounded))
}

// sized has a goroutine for each client compete for the objects.
func (r thingPoolBenchRunner) sized(request thingPoolBenchRequest) {
	subject := r.open(request.maxActive)
	r.warmUp(subject, request.maxActive)

	ops := r.meter.b.N * request.leastOps

	// Clients that would have no operation are not started, as waking them would count against the others.
	crowd := thingPoolBenchCrowd{goroutines: minmax.Min(request.clients, ops), ops: ops}
	crowd.run(r.meter, subject.(thingPoolBenchBounded))
}

// wholeTurns rounds b.N up to a multiple of turn. A slow use makes b.N so small
// that it would leave out most of a workload's objects or goroutines.
func (r thingPoolBenchRunner) wholeTurns(turn int) (ops int) {
	turns := (r.meter.b.N + turn - 1) / turn
	return turns * turn
}

// open gives a subject that has room for that many objects, and has made none.
func (r thingPoolBenchRunner) open(objects int) thingPoolBenchSubject {
	factory, allowed := r.setup(r.meter.b)
	return r.impl.open(r.meter.b, factory, allowed, objects)
}

// warmUp has the subject make and use its objects, one for each operation.
func (r thingPoolBenchRunner) warmUp(subject thingPoolBenchSubject, ops int) {
	if err := subject.burst(ops); err != nil {
		r.meter.b.Fatal(err)
	}
}
