package conformance

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// The format of a trace is in testdata/README.md.
type trace struct {
	Name, Tier string
	Config     traceConfig
	Steps      []traceStep
}

// traceConfig has nil for each setting that a step leaves as it is.
type traceConfig struct {
	MaxActive, MaxIdle, MinIdle, NumTestsPerEvictionRun   *int
	WhenExhausted                                         *thing.ThingPoolAction
	LIFO, TestOnBorrow, TestOnReturn, TestWhileIdle       *bool
	MaxWaitMs, MinEvictableIdleMs, SoftMinEvictableIdleMs *int64
}

type traceStep struct {
	Op, Hook   string
	ID, Waiter int
	Times      *int
	Ms         int64
	traceConfig
	traceOutcome
}

type traceOutcome struct {
	Calls        []string
	Result       string
	Got          int
	Woke         []traceWake
	Active, Idle int
}

type traceWake struct {
	Waiter int
	Result string
	Got    int
}

func TestMatchesCommonsPoolCallForCall(t *testing.T) { replayAll(t, rig.OpenPlain) }

func TestKeyedMatchesCommonsPoolThroughOneKey(t *testing.T) { replayAll(t, rig.OpenOneKey) }

func replayAll(t *testing.T, open rig.Opener) {
	for _, tr := range loadCoreTraces(t) {
		t.Run(tr.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { replay(t, open, tr, true) })
			if !t.Failed() {
				synctest.Test(t, func(t *testing.T) { replay(t, open, tr, false) })
			}
		})
	}
}

// loadCoreTraces reads the file that POOLGEN_TRACES names, or else the one in testdata.
func loadCoreTraces(t *testing.T) (traces []trace) {
	other := os.Getenv("POOLGEN_TRACES")
	file, err := os.Open(cmp.Or(other, "testdata/commons-pool-1.6.jsonl.gz"))
	require.NoError(t, err)
	defer file.Close()
	var lines io.Reader = file
	if strings.HasSuffix(file.Name(), ".gz") {
		lines, err = gzip.NewReader(file)
		require.NoError(t, err)
	}
	decoder := json.NewDecoder(lines)
	decoder.DisallowUnknownFields()
	for read := 1; ; read++ {
		var tr trace
		err := decoder.Decode(&tr)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err, "trace %d of %s", read, file.Name())
		if tr.Tier == "core" {
			traces = append(traces, tr)
		}
	}
	require.NotEmpty(t, traces, "%s has no core trace", file.Name())
	if other == "" {
		require.Len(t, traces, 395)
	}
	return traces
}

func (c traceConfig) apply(config *thing.ThingPoolConfig) {
	assignIfSet(&config.MaxActive, c.MaxActive)
	assignIfSet(&config.MaxIdle, c.MaxIdle)
	assignIfSet(&config.MinIdle, c.MinIdle)
	assignIfSet(&config.NumTestsPerEvictionRun, c.NumTestsPerEvictionRun)
	assignIfSet(&config.WhenExhausted, c.WhenExhausted)
	assignIfSet(&config.LIFO, c.LIFO)
	assignIfSet(&config.TestOnBorrow, c.TestOnBorrow)
	assignIfSet(&config.TestOnReturn, c.TestOnReturn)
	assignIfSet(&config.TestWhileIdle, c.TestWhileIdle)
	for field, ms := range map[*time.Duration]*int64{
		&config.MaxWait:                  c.MaxWaitMs,
		&config.MinEvictableIdleTime:     c.MinEvictableIdleMs,
		&config.SoftMinEvictableIdleTime: c.SoftMinEvictableIdleMs,
	} {
		if ms != nil {
			*field = time.Duration(*ms) * time.Millisecond
		}
	}
}

func assignIfSet[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// replayer holds the state of a trace that is being replayed.
type replayer struct {
	*rig.Rig
	leases  map[int]thing.ThingPoolLease
	waiters []traceWaiter
	faults  map[string]*traceFault
}

type traceWaiter struct {
	number int
	*rig.Pending
}

type traceFault struct {
	ids   []int
	times int
}

// replay runs a trace with every hook and with ages kept. Unless full, it leaves
// out what the trace does not depend on, so that the pool takes its shortest paths.
func replay(t *testing.T, open rig.Opener, tr trace, full bool) {
	var without []string
	for _, hook := range []string{"activate", "passivate"} {
		if !full && !slices.ContainsFunc(tr.Steps, func(s traceStep) bool { return s.Hook == hook }) {
			without = append(without, hook)
		}
	}
	ages := full || slices.ContainsFunc(tr.Steps, func(s traceStep) bool { return s.Op == "advance" })
	if !full && ages && without == nil {
		return
	}
	p := replayer{leases: map[int]thing.ThingPoolLease{}, faults: map[string]*traceFault{}}
	p.Rig = rig.NewOn(t, open, func(c *thing.ThingPoolConfig) {
		tr.Config.apply(c)
		if ages {
			c.TimeBetweenEvictionRuns = 10 * rig.Year
		}
	}, without...)

	for i, step := range tr.Steps {
		want := step.traceOutcome
		want.Calls = slices.DeleteFunc(slices.Clone(want.Calls), func(call string) bool {
			hook, _, _ := strings.Cut(call, " ")
			return slices.Contains(without, hook)
		})
		if got := p.run(step); !got.equal(want) {
			t.Fatalf("step %d, %s, without the hooks %v:\n got %+v\nwant %+v", i+1, step.Op, without, got, want)
		}
	}
}

func (o traceOutcome) equal(other traceOutcome) bool {
	return slices.Equal(o.Calls, other.Calls) && slices.Equal(o.Woke, other.Woke) &&
		o.Result == other.Result && o.Got == other.Got && o.Active == other.Active && o.Idle == other.Idle
}

func (p *replayer) run(step traceStep) (o traceOutcome) {
	o.Result, o.Got = p.perform(step)
	o.Calls = p.Calls()
	p.waiters = slices.DeleteFunc(p.waiters, func(w traceWaiter) bool {
		if !w.Ended() {
			return false
		}
		require.True(p.T, w.Returned, "waiter %d panicked: %v", w.number, w.Panicked)
		result, got := p.keep(w.Lease, w.Err)
		o.Woke = append(o.Woke, traceWake{w.number, result, got})
		return true
	})
	o.Active, o.Idle = p.NumActive(), p.NumIdle()
	return o
}

func (p *replayer) perform(step traceStep) (result string, got int) {
	ctx := p.T.Context()
	switch step.Op {
	case "borrow":
		ctx, cancel := context.WithTimeout(ctx, time.Hour) // a wrong wait fails this trace, not the whole run
		defer cancel()
		return p.keep(p.Track(p.Borrow(ctx)))
	case "wait":
		p.waiters = append(p.waiters, traceWaiter{step.Waiter, p.Ask()})
		return "blocked", 0
	case "return":
		p.leases[step.ID].Return()
	case "invalidate":
		return traceResult(p.leases[step.ID].Invalidate(), "destroyFailed"), 0
	case "add":
		return traceResult(p.Add(ctx), "makeFailed"), 0
	case "clear":
		p.Clear()
	case "close":
		return traceResult(p.Close(), ""), 0
	case "evict":
		return traceResult(p.Evict(), ""), 0
	case "maintain":
		_, _ = p.Evict(), p.Prepare(ctx)
	case "advance":
		time.Sleep(time.Duration(step.Ms) * time.Millisecond)
	case "set":
		return traceResult(p.Reconfigure(step.apply), ""), 0
	case "fail":
		p.arm(step)
	default:
		p.T.Fatalf("unknown op %q", step.Op)
	}
	return "ok", 0
}

func (p *replayer) keep(lease thing.ThingPoolLease, err error) (result string, got int) {
	if err == nil {
		got = lease.Value().ID
		p.leases[got] = lease
	}
	return traceResult(err, "makeFailed"), got
}

func (p *replayer) arm(step traceStep) {
	fault := p.faults[step.Hook]
	if fault == nil {
		fault = &traceFault{}
		p.faults[step.Hook] = fault
		p.Always(step.Hook, func(_ context.Context, id int) (err error) {
			p.Locked(func() {
				if fault.times > 0 || slices.Contains(fault.ids, id) {
					fault.times, err = fault.times-1, rig.ErrScripted
				}
			})
			return err
		})
	}
	if step.Times != nil {
		fault.times = *step.Times
	} else {
		fault.ids = append(fault.ids, step.ID)
	}
}

// traceResult names an error as the traces do. A hook's error is called hookFailed.
func traceResult(err error, hookFailed string) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, thing.ErrThingPoolTimeout):
		return "timeout"
	case errors.Is(err, thing.ErrThingPoolExhausted):
		return "exhausted"
	case errors.Is(err, thing.ErrThingPoolClosed):
		return "closed"
	case errors.Is(err, thing.ErrThingPoolInvalid):
		return "invalid"
	case errors.Is(err, rig.ErrScripted):
		return hookFailed
	}
	return fmt.Sprint("unexpected: ", err)
}
