package benchmark

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// BenchmarkTemplate lets go test find the benchmarks, which are not in a test file here.
func BenchmarkTemplate(b *testing.B) { BenchmarkThingPool(b) }

func TestBenchmarksRunEveryImplInEveryWorkload(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), os.Args[0],
		"-test.run=^$", "-test.bench=^BenchmarkTemplate$", "-test.benchtime=1003x", "-test.cpu=3").CombinedOutput()
	require.NoError(t, err, "%s", out)

	got := map[string][]string{}
	line := regexp.MustCompile(`(?m)^BenchmarkTemplate/workload=(\w+)/impl=(\S+)-3\s+1003\s(.*)$`)
	for _, match := range line.FindAllStringSubmatch(string(out), -1) {
		workload, impl, figures := match[1], match[2], match[3]
		got[workload] = append(got[workload], impl)
		if workload == "saturated" {
			assert.Regexp(t, `\d p99-wait-ns`, figures, impl)
			assert.Regexp(t, `\d max-wait-ns`, figures, impl)
		}
		if impl == "new" {
			assert.Regexp(t, `\s1 allocs/op`, figures, workload)
		}
	}
	all := []string{"poolgen", "cond", "cond-broadcast", "syncpool", "new"}
	held := []string{"poolgen", "poolgen-default", "syncpool"}
	want := map[string][]string{"serial": all, "parallel": all, "burst": all, "saturated": all[:3], "held": held}
	assert.Equal(t, want, got)
}

// benchOnce runs body with b.N at 1 and then at 1003, and says whether it failed.
func benchOnce(t *testing.T, body func(*testing.B)) (failed bool) { return benchFor(t, "1003x", body) }

func benchFor(t *testing.T, count string, body func(*testing.B)) (failed bool) {
	benchtime := flag.Lookup("test.benchtime").Value
	defer func(old string) { require.NoError(t, benchtime.Set(old)) }(benchtime.String())
	require.NoError(t, benchtime.Set(count))
	testing.Benchmark(func(b *testing.B) {
		defer func() { failed = failed || b.Failed() }()
		body(b)
	})
	return failed
}

func meterOf(b *testing.B) *thingPoolBenchMeter { return newThingPoolBenchMeter(b, "") }

func TestBenchmarksDoOneBorrowAndOneUseForEachOperation(t *testing.T) {
	for _, impl := range thingPoolBenchImpls() {
		workloads := map[string]func(*testing.B, thingPoolBenchSubject){
			"serial":   func(b *testing.B, s thingPoolBenchSubject) { assert.NoError(t, s.cycle(b.N)) },
			"burst":    func(b *testing.B, s thingPoolBenchSubject) { assert.NoError(t, s.burst(b.N)) },
			"parallel": func(b *testing.B, s thingPoolBenchSubject) { thingPoolBenchParallel(meterOf(b), s, b.N) },
		}
		if impl.name != "syncpool" && impl.name != "new" {
			workloads["saturated"] = func(b *testing.B, s thingPoolBenchSubject) {
				thingPoolBenchCrowd{goroutines: 64, ops: b.N, yield: true}.run(meterOf(b), s.(thingPoolBenchBounded))
			}
		}
		for name, run := range workloads {
			assert.False(t, benchOnce(t, func(b *testing.B) {
				var activated, validated, reset, used atomic.Int64
				countUses := func(_ context.Context, v *bound.Thing) error { used.Add(int64(v.Data)); return nil }
				run(b, impl.open(b, api.ThingPoolFactory{
					Make: func(context.Context) (*bound.Thing, error) {
						return &bound.Thing{OnReset: func() { reset.Add(1) }}, nil
					},
					Activate:  func(context.Context, *bound.Thing) error { activated.Add(1); return nil },
					Validate:  func(context.Context, *bound.Thing) error { validated.Add(1); return nil },
					Passivate: countUses,
					Destroy:   countUses,
				}, bound.HookValidate|bound.HookReset, 8))
				want := []int64{int64(b.N), int64(b.N), int64(b.N), int64(b.N)}
				if impl.name == "new" {
					want[1], want[2] = 0, 0 // nothing is reused
				}
				got := []int64{activated.Load(), validated.Load(), reset.Load(), used.Load()}
				assert.Equal(t, want, got, "%s, %s", impl.name, name)
			}))
		}
	}
}

func TestBenchmarksDestroyEveryObjectBeforeTheFactoryCleansUp(t *testing.T) {
	failsTheBenchmark := map[string]bool{"nothing": false, "passivate": false, "make": true, "activate": true}
	for failing, wantFailure := range failsTheBenchmark {
		var setups int
		request := thingPoolBenchRequest{held: 16}
		setup := func(b *testing.B) (api.ThingPoolFactory, bound.Hooks) {
			setups++
			var live sync.Map
			var calls atomic.Int64
			hook := func(name string) error {
				if name == failing && calls.Add(1) > 5 {
					return errors.New("out of order")
				}
				return nil
			}
			b.Cleanup(func() {
				for range live.Range {
					t.Errorf("%s fails: an object was never destroyed", failing)
				}
			})
			return api.ThingPoolFactory{
				Make: func(context.Context) (*bound.Thing, error) {
					if err := hook("make"); err != nil {
						return nil, err
					}
					v := new(bound.Thing)
					live.Store(v, nil)
					return v, nil
				},
				Activate:  func(context.Context, *bound.Thing) error { return hook("activate") },
				Passivate: func(context.Context, *bound.Thing) error { return hook("passivate") },
				Destroy: func(_ context.Context, v *bound.Thing) error {
					_, wasLive := live.LoadAndDelete(v)
					assert.True(t, wasLive, "%s fails: an object was destroyed twice", failing)
					return nil
				},
			}, 0
		}
		assert.Equal(t, wantFailure, benchOnce(t, func(b *testing.B) { thingPoolBenchRun(b, setup, request) }), failing)
		assert.GreaterOrEqual(t, setups, 21, "one for each sub-benchmark")
	}
}

// meeting is a subject whose operations each wait until all of its goroutines are in one.
type meeting struct {
	thingPoolBenchSubject
	absent  atomic.Int64
	present chan struct{}
}

func newMeeting(goroutines int) *meeting {
	m := &meeting{present: make(chan struct{})}
	m.absent.Store(int64(goroutines))
	return m
}

func (m *meeting) cycle(n int) error {
	if n < 1 {
		return nil
	}
	if m.absent.Add(-1) == 0 {
		close(m.present)
	}
	select {
	case <-m.present:
		return nil
	case <-time.After(time.Minute):
		return errors.New("some goroutine was given no operation")
	}
}

func (m *meeting) hold(*time.Duration, bool) error { return m.cycle(1) }

func TestFewOperationsAreSpreadOverEveryGoroutine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	assert.False(t, benchOnce(t, func(b *testing.B) {
		if b.N > 1 {
			thingPoolBenchParallel(meterOf(b), newMeeting(8), b.N)
			thingPoolBenchCrowd{goroutines: 64, ops: 64}.run(meterOf(b), newMeeting(64))
		}
	}))
}

// counted counts the calls of a factory's hooks.
type counted struct{ made, lent atomic.Int64 }

func (c *counted) setup(*testing.B) (api.ThingPoolFactory, bound.Hooks) {
	return api.ThingPoolFactory{
		Make:     func(context.Context) (*bound.Thing, error) { c.made.Add(1); return new(bound.Thing), nil },
		Activate: func(context.Context, *bound.Thing) error { c.lent.Add(1); return nil },
	}, 0
}

// runAtOne runs a workload with b.N at 1, as a slow use has it.
func runAtOne(
	t *testing.T, impl thingPoolBenchImpl, workload func(thingPoolBenchRunner),
) (result testing.BenchmarkResult, calls *counted) {
	calls = new(counted)
	assert.False(t, benchFor(t, "1x", func(b *testing.B) {
		r := thingPoolBenchRunner{meter: meterOf(b), impl: impl, setup: calls.setup}
		workload(r)
		result = r.meter.result
	}))
	return result, calls
}

func sizedFor(clients, leastOps int) func(thingPoolBenchRunner) {
	return func(r thingPoolBenchRunner) {
		r.sized(thingPoolBenchRequest{clients: clients, maxActive: 2, leastOps: leastOps})
	}
}

func TestTheShortestRunHasAWholeTurnOfItsWorkload(t *testing.T) {
	for _, c := range []struct {
		workload    func(thingPoolBenchRunner)
		warmUp, ops int
	}{
		{thingPoolBenchRunner.burst, 8, 8},
		{thingPoolBenchRunner.saturated, 4, 64},
		{sizedFor(1000, 40), 2, 40},
	} {
		result, calls := runAtOne(t, thingPoolBenchGeneratedImpl(), c.workload)
		assert.Equal(t, c.ops, result.N)
		assert.EqualValues(t, c.warmUp+c.ops, calls.lent.Load())
	}
}

func TestAPercentileTakesEnoughWaits(t *testing.T) {
	for _, c := range []struct {
		clients, ops int
		reported     bool
	}{{8, 499, false}, {8, 500, true}, {400, 799, false}, {400, 800, true}} {
		result, _ := runAtOne(t, thingPoolBenchGeneratedImpl(), sizedFor(c.clients, c.ops))
		_, reported := result.Extra["p99-wait-ns"]
		assert.Equal(t, c.reported, reported, c)
		assert.Contains(t, result.Extra, "max-wait-ns", c)
	}
}

func TestOnlyTheDefaultConfigMakesHeldObjectsAgain(t *testing.T) {
	const objects, defaultMaxIdle = 256, 8
	hold := func(r thingPoolBenchRunner) { r.held(objects) }
	impls := thingPoolBenchHeldImpls()

	_, preset := runAtOne(t, impls[0], hold)
	assert.EqualValues(t, objects, preset.made.Load())

	_, unset := runAtOne(t, impls[1], hold)
	assert.EqualValues(t, objects+2*(objects-defaultMaxIdle), unset.made.Load())
}

func TestThePresetForConnectionsIsMeasuredWithItsOwnValidation(t *testing.T) {
	f := api.ThingPoolFactory{
		Validate: func(context.Context, *bound.Thing) error { return nil },
		Destroy:  func(context.Context, *bound.Thing) error { return nil },
	}

	assert.False(t, benchOnce(t, func(b *testing.B) {
		const allowed = bound.HookMake | bound.HookValidate

		preset := openThingPoolBenchPreset(b, f, allowed, 32).(*thingPoolBenchGenerated)
		assert.False(t, preset.pool.Config().TestOnBorrow)

		unset := openThingPoolBenchDefault(b, f, allowed, 32).(*thingPoolBenchGenerated)
		assert.True(t, unset.pool.Config().TestOnBorrow)
	}))
}

func TestFewerObjectsAreHeldIfTheyAreConnectionsSlowOrLarge(t *testing.T) {
	for trial, want := range map[thingPoolBenchTrial]int{
		{life: 500 * time.Microsecond, bytes: 814e3}:  256,
		{life: time.Microsecond, destroys: true}:      32,
		{life: 10 * time.Millisecond, destroys: true}: 16,
		{life: 3 * time.Millisecond}:                  64,
		{life: time.Minute}:                           16,
		{life: time.Microsecond, bytes: 8 << 20}:      32,
	} {
		assert.Equal(t, want, trial.objectsToHold(), trial)
	}
}

func TestTheTrialTimesEveryTry(t *testing.T) {
	const pause = time.Millisecond
	slow := func(b *testing.B) (api.ThingPoolFactory, bound.Hooks) {
		factory, allowed := new(counted).setup(b)
		factory.Activate = func(context.Context, *bound.Thing) error { time.Sleep(pause); return nil }
		return factory, allowed
	}
	assert.False(t, benchFor(t, "1x", func(b *testing.B) {
		trial := thingPoolBenchRunner{meter: meterOf(b), setup: slow}.try()
		assert.GreaterOrEqual(t, trial.life, pause)
		assert.GreaterOrEqual(t, trial.loan, pause)
	}))
}

func TestTheTrialMakesFewObjects(t *testing.T) {
	result, calls := runAtOne(t, thingPoolBenchGeneratedImpl(), thingPoolBenchRunner.reportTrial)
	assert.LessOrEqual(t, calls.made.Load(), int64(4))
	assert.Contains(t, result.Extra, "held-objects")
	assert.NotContains(t, result.Extra, "destroys")
}
