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
	assert.Equal(t, map[string][]string{"serial": all, "parallel": all, "burst": all, "saturated": all[:3]}, got)
}

// benchOnce runs body with b.N at 1 and then at 1003, and says whether it failed.
func benchOnce(t *testing.T, body func(*testing.B)) (failed bool) {
	benchtime := flag.Lookup("test.benchtime").Value
	defer func(old string) { require.NoError(t, benchtime.Set(old)) }(benchtime.String())
	require.NoError(t, benchtime.Set("1003x"))
	testing.Benchmark(func(b *testing.B) {
		defer func() { failed = failed || b.Failed() }()
		body(b)
	})
	return failed
}

func TestBenchmarksDoOneBorrowAndOneUseForEachOperation(t *testing.T) {
	for _, impl := range thingPoolBenchImpls() {
		workloads := map[string]func(*testing.B, thingPoolBenchSubject){
			"serial":   func(b *testing.B, s thingPoolBenchSubject) { assert.NoError(t, s.cycle(b.N)) },
			"burst":    func(b *testing.B, s thingPoolBenchSubject) { assert.NoError(t, s.burst(b.N)) },
			"parallel": thingPoolBenchParallel,
		}
		if impl.bounded {
			workloads["saturated"] = func(b *testing.B, s thingPoolBenchSubject) {
				thingPoolBenchCrowd{goroutines: 64, ops: b.N, yield: true}.run(b, s.(thingPoolBenchBounded))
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
		assert.Equal(t, wantFailure, benchOnce(t, func(b *testing.B) { thingPoolBenchRun(b, setup) }), failing)
		assert.GreaterOrEqual(t, setups, 18, "one for each sub-benchmark")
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
			thingPoolBenchParallel(b, newMeeting(8))
			thingPoolBenchCrowd{goroutines: 64, ops: 64}.run(b, newMeeting(64))
		}
	}))
}
