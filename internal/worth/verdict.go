package worth

import (
	"fmt"
	"math"
	"strings"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// One allocation is little to save up to this size, at which it is likely a plain value
// that the compiler may keep off the heap, and up to this time, past which make does real work.
const (
	smallBytes       = 1024
	smallNanoseconds = 1000
)

// A finding about a rival's time over poolgen's is, for poolgen, one of these.
const (
	wins  = measure.Above
	level = measure.Level
	loses = measure.Below
)

// A verdict puts the results of a comparison in words. It rests on the
// serial workload, where an operation's time is that of one use.
type verdict struct {
	comparison
	results *measure.Results
}

// conclusion says what a pool saves, how this one compares, what to do, and how to hold many objects.
func (s comparison) conclusion(r *measure.Results, realistic bool) string {
	v := verdict{s, r}
	sentences := []string{v.savings(), v.rivals()}
	if realistic {
		sentences = append(sentences, v.advice(), v.churn())
	} else {
		sentences = append(sentences, "Whether it is worth it depends on your work, which was not measured.")
	}
	return strings.Join(sentences, "\n")
}

func serial(impl string) measure.Cell   { return measure.Cell{Workload: "serial", Impl: impl} }
func parallel(impl string) measure.Cell { return measure.Cell{Workload: "parallel", Impl: impl} }
func held(impl string) measure.Cell     { return measure.Cell{Workload: "held", Impl: impl} }

// speed is c's time over poolgen's in the same workload.
func speed(r *measure.Results, c measure.Cell) measure.Ratio {
	return r.Ratio(c, measure.Cell{Workload: c.Workload, Impl: "poolgen"}, unitTime)
}

// saved is how much less of unit a use takes with the pool than with none.
func (v verdict) saved(unit string) float64 {
	return v.results.Median(serial("new"), unit) - v.results.Median(serial("poolgen"), unit)
}

// savesLittle reports whether a pool saves only one small allocation, even at the far end of the interval.
func (v verdict) savesLittle() bool {
	mostSaved := (speed(v.results, serial("new")).Hi - 1) * v.results.Median(serial("poolgen"), unitTime)
	return v.saved(unitAllocs) == 1 && v.saved(unitBytes) <= smallBytes && mostSaved <= smallNanoseconds
}

func (v verdict) savings() string {
	var andBytes, butBytes string
	if bytes := v.saved(unitBytes); bytes >= 1 {
		andBytes = " and " + report.Bytes(bytes)
		butBytes = ", though it saves " + report.Bytes(bytes)
	}
	var onlyOnHeap string
	if v.savesLittle() {
		onlyOnHeap = ", if the object could not stay on the stack"
	}
	gap := report.Time(math.Abs(v.saved(unitTime)))

	switch speed(v.results, serial("new")).Finding() {
	case wins:
		return "A pool saves " + gap + andBytes + " for each use" + onlyOnHeap + "."
	case level:
		return "A pool is level with a new object for each use" + butBytes + "."
	case loses:
		return "A pool is a loss: each use takes " + gap + " longer than with a new object" + butBytes + "."
	default:
		return "Whether a pool saves time is inconclusive" + butBytes + "."
	}
}

func (v verdict) rivals() string {
	var shown, open []string
	for _, rival := range []struct{ impl, name string }{{"syncpool", "sync.Pool"}, {"cond", "the sync.Cond version"}} {
		switch ratio := speed(v.results, serial(rival.impl)); ratio.Finding() {
		case wins:
			shown = append(shown, fmt.Sprintf("is %.2f times as fast as %s", ratio.Center, rival.name))
		case level:
			shown = append(shown, "is level with "+rival.name)
		case loses:
			shown = append(shown, fmt.Sprintf("loses to %s, which is %.2f times as fast", rival.name, 1/ratio.Center))
		case measure.Inconclusive:
			open = append(open, rival.name)
		}
	}

	var sentences []string
	if len(shown) > 0 {
		sentences = append(sentences, "It "+strings.Join(shown, ", and ")+".")
	}
	if len(open) > 0 {
		sentences = append(sentences, "How it compares with "+strings.Join(open, " and ")+" is inconclusive.")
	}
	return strings.Join(sentences, " ")
}

// advice takes no inconclusive comparison as a reason for anything.
func (v verdict) advice() string {
	const unless = ", unless the objects must be limited, checked or closed."

	overNew := speed(v.results, serial("new")).Finding()
	syncPoolOverNew := v.results.Ratio(serial("new"), serial("syncpool"), unitTime).Finding()
	overSyncPool := speed(v.results, serial("syncpool")).Finding()
	overSyncPoolInParallel := speed(v.results, parallel("syncpool")).Finding()

	savesNothing := func(f measure.Finding) bool { return f == level || f == loses }
	keepsUp := func(f measure.Finding) bool { return f == level || f == wins }

	// One interval in twenty misleads. A real loss is a cost of every loan, so it shows in parallel too.
	syncPoolIsFaster := overSyncPool == loses && overSyncPoolInParallel == loses

	switch {
	case savesNothing(overNew) && savesNothing(syncPoolOverNew):
		return "Use no pool" + unless
	case v.savesLittle() && overSyncPool == wins:
		return "One small allocation is little to save: use no pool" + unless
	case v.savesLittle():
		return "One small allocation is little to save: use no pool or sync.Pool" + unless
	case syncPoolOverNew == wins && (savesNothing(overNew) || syncPoolIsFaster):
		return "Use sync.Pool" + unless
	case overNew != wins:
		return "Whether it is worth it is too close to call: " + tryAgain
	case keepsUp(overSyncPool) || v.trial.destroys: // sync.Pool would drop such objects without a destroy
		return "A pool is worth it."
	case overSyncPool == loses && keepsUp(overSyncPoolInParallel):
		return "A pool is worth it: the loss to sync.Pool does not repeat in parallel, so it may be noise."
	}
	return "A pool is worth it. To choose between this one and sync.Pool by speed, run again with more -rounds."
}

// churn says what the default MaxIdle costs a program that holds many objects at once.
func (v verdict) churn() string {
	when := fmt.Sprintf("With %d objects in use at once, ", v.trial.held)

	switch ratio := speed(v.results, held("poolgen-default")); ratio.Finding() {
	case wins:
		return when + fmt.Sprintf("the default config takes %.1f times as long, as it keeps only 8. "+
			"If you use this pool, call %s.",
			ratio.Center, v.preset())
	case level:
		return when + "the default config is level with " + v.preset() + ", though it keeps only 8."
	case loses:
		return when + fmt.Sprintf("%s takes %.1f times as long as the default config, which keeps only 8.",
			v.preset(), 1/ratio.Center)
	default:
		return when + "the default config keeps only 8. Whether " + v.preset() + " is faster is inconclusive."
	}
}
