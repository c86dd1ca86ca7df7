//go:build go1.22

package benchmark

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A thingPoolBenchTrial is what a few objects show of the type, before anything asks for many.
type thingPoolBenchTrial struct {
	life     time.Duration // of an object that is made, lent once and destroyed
	loan     time.Duration // of an object that is there already
	bytes    float64       // allocated in a life
	destroys bool          // there is a destroy hook, so an object may be a connection
}

// try runs the trial, on one object at a time.
func (r thingPoolBenchRunner) try() thingPoolBenchTrial {
	b := r.meter.b
	factory, allowed := r.setup(b)
	trial := thingPoolBenchTrial{destroys: newThingPoolBenchHooks(factory, allowed).destroys}

	keepNone := func(c *api.ThingPoolConfig) { c.MaxIdle = 0 }
	trial.life = r.quickestCycle(openThingPoolBenchConfigured(b, factory, allowed, 1, keepNone))
	trial.bytes = r.meter.result.Extra["B/op"]

	warm := openThingPoolBenchGenerated(b, factory, allowed, 1)
	r.warmUp(warm, 1)
	trial.loan = r.quickestCycle(warm)
	return trial
}

// quickestCycle times an operation a few times, as the first may have to start a server or fill a table.
func (r thingPoolBenchRunner) quickestCycle(subject thingPoolBenchSubject) time.Duration {
	const (
		tries  = 3
		budget = time.Second
	)

	began := time.Now()
	quickest := time.Duration(math.MaxInt64)
	for try := 0; try < tries && time.Since(began) < budget; try++ {
		r.meter.measure(1, subject.cycle)
		quickest = minmax.Min(quickest, r.meter.b.Elapsed())
	}
	return quickest
}

// objectsToHold sizes the workload "held": hundreds of objects, unless they are connections, slow or large.
func (t thingPoolBenchTrial) objectsToHold() int {
	const (
		most            = 256
		mostConnections = 32 // well within what a server allows
		fewest          = 16 // twice the default MaxIdle
		mostTime        = 250 * time.Millisecond
		mostBytes       = 256 << 20
	)

	objects := most
	if t.destroys {
		objects = mostConnections
	}

	for ; objects > fewest; objects /= 2 {
		quickEnough := t.life*time.Duration(objects) <= mostTime
		smallEnough := t.bytes*float64(objects) <= mostBytes
		if quickEnough && smallEnough {
			break
		}
	}
	return objects
}

// reportTrial tells poolgen bench what it needs to plan its runs.
func (r thingPoolBenchRunner) reportTrial() {
	trial := r.try()

	r.meter.report(float64(trial.life), "life-ns")
	r.meter.report(float64(trial.loan), "loan-ns")
	r.meter.report(float64(trial.objectsToHold()), "held-objects")
	if trial.destroys {
		r.meter.report(1, "destroys")
	}
}
