package hooks

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

const allChecks = bound.HookActivate | bound.HookValidate | bound.HookPassivate | bound.HookReset

var errHook = errors.New("the hook failed")

// runnerOf has act stand for every hook. End ends its lifetime, as Close does.
func runnerOf(t *testing.T, act func(ctx context.Context, hook string) error) (r *Runner, end func()) {
	hook := func(name string) func(context.Context, bound.V) error {
		return func(ctx context.Context, _ bound.V) error { return act(ctx, name) }
	}
	lifetime, end := context.WithCancel(t.Context())
	return &Runner{Lifetime: lifetime, Spoil: func(context.Context, *store.Entry, bool) {}, Factory: api.ThingPoolFactory{
		Make:     func(ctx context.Context) (bound.V, error) { return &bound.Thing{}, act(ctx, "make") },
		Activate: hook("activate"), Validate: hook("validate"), Passivate: hook("passivate"), Destroy: hook("destroy"),
	}}, end
}

func TestRunGoesInOrderUpToTheFirstFailure(t *testing.T) {
	order := []string{"activate", "validate", "passivate", "reset"}
	for _, timeout := range []time.Duration{0, time.Hour} {
		for i, failing := range order {
			var ran []string
			r, _ := runnerOf(t, func(_ context.Context, hook string) error {
				if ran = append(ran, hook); hook == failing {
					return errHook
				}
				return nil
			})
			v := &bound.Thing{OnReset: func() { ran = append(ran, "reset") }}
			err := r.Run(t.Context(), timeout, allChecks, &store.Entry{Value: v})
			assert.Equal(t, order[:i+1], ran)
			if failing == "reset" {
				assert.NoError(t, err)
			} else {
				assert.Equal(t, &api.ThingPoolHookError{Hook: failing, Value: v, Err: errHook}, err)
			}
		}
	}
}

func TestSpoilHearsOnceOfAnObjectWhoseHookFailsOrPanics(t *testing.T) {
	for _, timeout := range []time.Duration{0, time.Hour} {
		var died []bool
		var act func() error
		r, _ := runnerOf(t, func(context.Context, string) error { return act() })
		r.Spoil = func(_ context.Context, _ *store.Entry, d bool) { died = append(died, d) }
		run := func() error { return r.Run(t.Context(), timeout, allChecks, &store.Entry{Value: &bound.Thing{}}) }
		act = func() error { return nil }
		assert.NoError(t, run())
		act = func() error { return errHook }
		assert.ErrorIs(t, run(), errHook)
		act = func() error { panic(errHook) }
		assert.PanicsWithValue(t, errHook, func() { _ = run() })
		assert.Equal(t, []bool{false, true}, died)
	}
}

func TestEachHookHasItsOwnTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := runnerOf(t, func(ctx context.Context, _ string) error { <-ctx.Done(); return nil })
		start := time.Now()
		require.NoError(t, r.Run(t.Context(), time.Second, allChecks, &store.Entry{Value: &bound.Thing{}}))
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestWhichHooksAnEndedContextReaches(t *testing.T) {
	for name, tc := range map[string]struct {
		own     bool // the context is the pool's
		timeout time.Duration
		want    []string
	}{
		"caller":               {false, 0, []string{"make", "validate"}},
		"caller, with a limit": {false, time.Hour, []string{"make"}},
		"pool":                 {true, 0, []string{"make", "validate"}},
		"pool, with a limit":   {true, time.Hour, []string{"make", "validate"}},
	} {
		var reached []string
		r, end := runnerOf(t, func(ctx context.Context, hook string) error {
			if ctx.Err() != nil {
				reached = append(reached, hook)
			}
			return ctx.Err()
		})
		end()
		ctx := r.Lifetime
		if !tc.own {
			ctx = context.WithValue(ctx, r, "a caller's")
		}
		err := r.Call(ctx, tc.timeout, bound.HookMake, &store.Entry{})
		assert.ErrorIs(t, err, context.Canceled, name)
		err = r.Run(ctx, tc.timeout, bound.HookValidate, &store.Entry{})
		assert.Equal(t, tc.own, errors.Is(err, api.ErrThingPoolDiscard), "%s: only Close's cancellation is no news", name)
		assert.NoError(t, r.Call(ctx, tc.timeout, bound.HookDestroy, &store.Entry{Value: &bound.Thing{}}), name)
		assert.Equal(t, tc.want, reached, name)
	}
}

func TestReportSkipsWhatIsNoNews(t *testing.T) {
	var got []error
	r := Runner{Factory: api.ThingPoolFactory{OnError: func(err error) { got = append(got, err) }}}
	for _, err := range []error{nil, &api.ThingPoolHookError{Err: api.ErrThingPoolDiscard}, errHook} {
		r.Report(err)
	}
	assert.Equal(t, []error{errHook}, got)
}

func TestShieldReportsAJobThatDoesNotReturnEvenToAnOnErrorThatPanics(t *testing.T) {
	for want, job := range map[string]func(){
		"^$":                               func() {},
		"^ThingPool: panic: 7\ngoroutine ": func() { panic(7) },
		"^ThingPool: a hook called runtime.Goexit": runtime.Goexit,
	} {
		synctest.Test(t, func(t *testing.T) {
			var got string
			r := Runner{Log: &CrashLog{}, Factory: api.ThingPoolFactory{OnError: func(err error) { got += err.Error(); panic(err) }}}
			go r.Shield(job)
			synctest.Wait()
			assert.Regexp(t, want, got)
		})
	}
}
