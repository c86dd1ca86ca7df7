package worth

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/internal/measure"
)

// figures are those of a cell. With noise, its time is that share lower and higher in turn.
type figures struct{ time, bytes, allocs, noise float64 }

type cells map[measure.Cell]figures

func (all cells) results(rounds int) *measure.Results {
	r := new(measure.Results)
	for round := range rounds {
		sign := float64(round%2*2 - 1)
		for c, f := range all {
			r.Add(c, &benchfmt.Result{Values: []benchfmt.Value{
				{Value: f.time * (1 + sign*f.noise), Unit: unitTime},
				{Value: f.bytes, Unit: unitBytes},
				{Value: f.allocs, Unit: unitAllocs},
			}})
		}
	}
	return r
}

// alike gives every workload the same figures.
func alike(poolgen, cond, syncPool float64, unpooled figures) cells {
	byImpl := map[string]figures{
		"poolgen": {time: poolgen}, "cond": {time: cond}, "cond-broadcast": {time: cond},
		"syncpool": {time: syncPool}, "new": unpooled, "poolgen-default": unpooled,
	}
	all := cells{}
	for _, c := range slices.Concat(comparison{}.groups()...) {
		all[c] = byImpl[c.Impl]
	}
	return all
}

func (all cells) with(c measure.Cell, f figures) cells {
	all[c] = f
	return all
}

func (all cells) verdict(t trial) verdict {
	return verdict{comparison{t}, all.results(measure.FewestRounds)}
}

func (all cells) report(s study, rounds int) string {
	return outcome{study: s, results: all.results(rounds)}.describe(Options{Rounds: rounds})
}

func costly() cells { return alike(40e3, 41e3, 39e3, figures{time: 610e3, bytes: 814e3, allocs: 17}) }

const unless = ", unless the objects must be limited, checked or closed."

func assertVerdicts(t *testing.T, wanted map[string]cells) {
	t.Helper()
	for want, all := range wanted {
		v := all.verdict(trial{})
		assert.Equal(t, want, v.savings()+"\n"+v.rivals()+"\n"+v.advice())
	}
}

func TestVerdictCallsAWinAWinAndALossALoss(t *testing.T) {
	assertVerdicts(t, map[string]cells{
		`A pool saves 570 µs and 814 kB for each use.
It is level with sync.Pool, and is level with the sync.Cond version.
A pool is worth it.`: costly(),

		`A pool saves 10.0 ns and 64 B for each use, if the object could not stay on the stack.
It loses to sync.Pool, which is 2.00 times as fast, and is 1.25 times as fast as the sync.Cond version.
One small allocation is little to save: use no pool or sync.Pool` + unless: alike(20, 25, 10, figures{30, 64, 1, 0}),

		`A pool saves 10.0 ns and 64 B for each use, if the object could not stay on the stack.
It is 1.25 times as fast as sync.Pool, and is level with the sync.Cond version.
One small allocation is little to save: use no pool` + unless: alike(20, 20, 25, figures{30, 64, 1, 0}),

		`A pool saves 880 ns and 4.10 kB for each use.
It loses to sync.Pool, which is 2.00 times as fast, and is level with the sync.Cond version.
Use sync.Pool` + unless: alike(20, 20, 10, figures{900, 4096, 1, 0}),

		`A pool is a loss: each use takes 12.0 ns longer than with a new object, though it saves 16 B.
It loses to sync.Pool, which is 2.00 times as fast, and loses to the sync.Cond version, which is 1.25 times as fast.
Use no pool` + unless: alike(20, 16, 10, figures{8, 16, 1, 0}),

		`A pool is level with a new object for each use.
It is level with sync.Pool, and is level with the sync.Cond version.
Use no pool` + unless: alike(1e6, 1e6, 1e6, figures{time: 1.01e6}),

		// One small allocation, from a make that takes a millisecond.
		`A pool saves 1.00 ms and 16 B for each use.
It is level with sync.Pool, and is level with the sync.Cond version.
A pool is worth it.`: alike(1e3, 1e3, 1e3, figures{1001e3, 16, 1, 0}),
	})
}

func TestVerdictRestsOnlyOnWhatIsConclusive(t *testing.T) {
	const tooClose = "Whether it is worth it is too close to call: run again with more -rounds, or on a quieter machine."
	const openChoice = "A pool is worth it. " +
		"To choose between this one and sync.Pool by speed, run again with more -rounds."
	noisy := figures{time: 40e3, noise: 0.4}

	assertVerdicts(t, map[string]cells{
		`Whether a pool saves time is inconclusive, though it saves 1.24 kB.
It is level with sync.Pool, and is level with the sync.Cond version.
` + tooClose: alike(2.5e6, 2.5e6, 2.5e6, figures{2.6e6, 1240, 25, 0.1}),

		`Whether a pool saves time is inconclusive, though it saves 16 B.
It is level with sync.Pool, and is level with the sync.Cond version.
` + tooClose: alike(20e6, 20e6, 20e6, figures{21e6, 16, 1, 0.2}),

		`A pool saves 570 µs and 814 kB for each use.
How it compares with sync.Pool and the sync.Cond version is inconclusive.
` + openChoice: costly().with(serial("syncpool"), noisy).with(serial("cond"), noisy),

		`A pool saves 570 µs and 814 kB for each use.
It loses to sync.Pool, which is 2.00 times as fast, and is level with the sync.Cond version.
` + openChoice: costly().with(serial("syncpool"), figures{time: 20e3}).with(parallel("syncpool"), noisy),

		`A pool saves 570 µs and 814 kB for each use.
It loses to sync.Pool, which is 2.00 times as fast, and is level with the sync.Cond version.
A pool is worth it: the loss to sync.Pool does not repeat in parallel, so it may be noise.`: costly().
			with(serial("syncpool"), figures{time: 20e3}),

		// However noisy the times are, they show that there is not a microsecond to save.
		`Whether a pool saves time is inconclusive, though it saves 16 B.
It loses to sync.Pool, which is 2.00 times as fast, and is level with the sync.Cond version.
One small allocation is little to save: use no pool or sync.Pool` + unless: alike(40, 40, 20, figures{40, 16, 1, 0.6}),
	})
}

func TestVerdictNamesThePresetThatWasMeasured(t *testing.T) {
	const when = "With 32 objects in use at once, "
	memory, connections := trial{held: 32}, trial{held: 32, destroys: true}
	for _, c := range []struct {
		trial trial
		unset figures
		want  string
	}{
		{memory, figures{time: 400e3},
			"the default config takes 10.0 times as long, as it keeps only 8. If you use this pool, call ForMemory."},
		{connections, figures{time: 80e3},
			"the default config takes 2.0 times as long, as it keeps only 8. If you use this pool, call ForConnections."},
		{memory, figures{time: 41e3}, "the default config is level with ForMemory, though it keeps only 8."},
		{memory, figures{time: 20e3}, "ForMemory takes 2.0 times as long as the default config, which keeps only 8."},
		{memory, figures{time: 50e3, noise: 0.5},
			"the default config keeps only 8. Whether ForMemory is faster is inconclusive."},
	} {
		assert.Equal(t, when+c.want, costly().with(held("poolgen-default"), c.unset).verdict(c.trial).churn())
	}
}

func TestVerdictGivesNoAdviceAboutWorkThatWasNotMeasured(t *testing.T) {
	got := comparison{}.conclusion(costly().results(measure.FewestRounds), false)
	assert.True(t, strings.HasSuffix(got, "which was not measured."), got)
}

func TestAWideIntervalIsInconclusiveAndTheReportSaysHowToNarrowIt(t *testing.T) {
	assert.NotContains(t, costly().report(comparison{}, 6), "nconclusive")

	got := costly().with(parallel("cond"), figures{time: 0.87 * 40e3, noise: 0.55}).report(comparison{}, 6)
	assert.Contains(t, got, "0.87× (0.39–1.35)  inconclusive\n")
	assert.Contains(t, got, "use -rounds 24 or a quieter machine")
}

func TestTooFewRoundsGiveNoFindingAndNoAdvice(t *testing.T) {
	for s, all := range map[study]cells{
		comparison{}:        costly(),
		sizing{clients: 12}: sized(400, 200, 100, 100, 100),
	} {
		const advice = `wins|level|loses|enough\n|slower|worth it|Recommended|ForMemory\.`
		assert.Regexp(t, advice, all.report(s, 6))

		got := all.report(s, 5)
		assert.NotRegexp(t, advice+"|nconclusive", got)
		assert.True(t, strings.HasSuffix(got, "Run again with -rounds 6 or more.\n"), got)
	}
}

func size(maxActive int) measure.Cell { return measure.Cell{Impl: strconv.Itoa(maxActive)} }

// sized gives the times of 12 clients at MaxActive 1, 2, 4, 8 and 12.
func sized(times ...float64) cells {
	all := cells{}
	for i, c := range (sizing{clients: 12}).sizes() {
		all[c] = figures{time: times[i]}
	}
	return all
}

func TestSizingRecommendsTheSmallestSizeThatIsShownToBeEnough(t *testing.T) {
	for want, all := range map[string]cells{
		"Recommended MaxActive: 4":  sized(400, 200, 110, 100, 105),
		"Recommended MaxActive: 8":  sized(400, 200, 112, 100, 105),
		"Recommended MaxActive: 12": sized(1200, 600, 300, 150, 100),
		"Recommended MaxActive: 1":  sized(100, 200, 300, 400, 500),

		"More rounds may show that 4 is enough.\nRecommended MaxActive: 8": sized(400, 200, 0, 100, 100).
			with(size(4), figures{time: 110, noise: 0.1}),

		// The best median is no answer if another size may be far better.
		"No size is shown to be enough, so none is recommended: " + tryAgain: sized(0, 100, 100, 100, 100).
			with(size(1), figures{time: 95, noise: 0.4}),
	} {
		assert.Equal(t, want, sizing{clients: 12}.conclusion(all.results(measure.FewestRounds), true))
	}
}

func TestSizingHasEnoughOperationsAndNoMoreThanASlowUseAllows(t *testing.T) {
	quick := sizing{clients: 1000, trial: trial{loan: time.Microsecond}}
	assert.Equal(t, 10_000, quick.leastOps(1))
	assert.Equal(t, 10_000, quick.leastOps(1000))

	slow := sizing{clients: 1000, trial: trial{loan: 20 * time.Millisecond}}
	assert.Equal(t, 30, slow.leastOps(1))
	assert.Equal(t, 640, slow.leastOps(64))
}

func TestTheDefaultTimeoutAllowsForSlowWorkAndAGivenOneDoesNot(t *testing.T) {
	slow := sizing{clients: 32, trial: trial{life: time.Second, loan: time.Second}}
	assert.Greater(t, slow.trial.slowness(slow), time.Duration(slow.leastOps(32))*time.Second, "one at a time")
	assert.Greater(t, trial{took: time.Minute}.slowness(comparison{}), 5*time.Minute, "a slow factory")

	assert.Equal(t, 100*time.Second, Options{Benchtime: time.Second}.timeout(time.Minute))
	assert.Equal(t, time.Second, Options{Timeout: time.Second}.timeout(time.Minute))
}

func TestRunsThatAreTooShortGiveNoFindingAndNoAdvice(t *testing.T) {
	results := costly().results(measure.FewestRounds)
	results.AreBrief = true

	text := outcome{study: comparison{}, results: results}.describe(Options{Rounds: measure.FewestRounds})

	assert.NotContains(t, text, "wins")
	assert.Contains(t, text, "No advice: so short a run times a cold start. Run again with -benchtime 1ms or more.")
}
