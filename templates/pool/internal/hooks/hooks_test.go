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
)

const allChecks = bound.HookActivate | bound.HookValidate | bound.HookPassivate | bound.HookReset

var errHook = errors.New("the hook failed")

// runnerOf has act stand for every hook.
func runnerOf(act func(ctx context.Context, hook string) error) *Runner {
	hook := func(name string) func(context.Context, bound.V) error {
		return func(ctx context.Context, _ bound.V) error { return act(ctx, name) }
	}
	return &Runner{Factory: api.ThingPoolFactory{
		Make:     func(ctx context.Context) (bound.V, error) { return &bound.Thing{}, act(ctx, "make") },
		Activate: hook("activate"), Validate: hook("validate"), Passivate: hook("passivate"), Destroy: hook("destroy"),
	}}
}

func TestCheckGoesInOrderUpToTheFirstFailure(t *testing.T) {
	order := []string{"activate", "validate", "passivate", "reset"}
	for _, timeout := range []time.Duration{0, time.Hour} {
		for i, failing := range order {
			var ran []string
			r := runnerOf(func(_ context.Context, hook string) error {
				if ran = append(ran, hook); hook == failing {
					return errHook
				}
				return nil
			})
			v := &bound.Thing{OnReset: func() { ran = append(ran, "reset") }}
			err := r.Check(Caller{Context: t.Context()}, timeout, allChecks, v)
			assert.Equal(t, order[:i+1], ran)
			if failing == "reset" {
				assert.NoError(t, err)
			} else {
				assert.Equal(t, &api.ThingPoolHookError{Hook: failing, Value: v, Err: errHook}, err)
			}
		}
	}
}

func TestPanicOfACheckGoesOnToTheCaller(t *testing.T) {
	for _, timeout := range []time.Duration{0, time.Hour} {
		r := runnerOf(func(context.Context, string) error { panic(errHook) })
		assert.PanicsWithValue(t, errHook, func() { _ = r.Check(Caller{Context: t.Context()}, timeout, allChecks, &bound.Thing{}) })
	}
}

func TestEachHookHasItsOwnTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := runnerOf(func(ctx context.Context, _ string) error { <-ctx.Done(); return nil })
		start := time.Now()
		require.NoError(t, r.Check(Caller{Context: t.Context()}, time.Second, allChecks, &bound.Thing{}))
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
		r := runnerOf(func(ctx context.Context, hook string) error {
			if ctx.Err() != nil {
				reached = append(reached, hook)
			}
			return ctx.Err()
		})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		by := Caller{Context: ctx, InBackground: tc.own}
		_, err := r.Make(by, tc.timeout)
		assert.ErrorIs(t, err, context.Canceled, name)
		err = r.Check(by, tc.timeout, bound.HookValidate, &bound.Thing{})
		assert.Equal(t, tc.own, errors.Is(err, api.ErrThingPoolDiscard), "%s: only Close's cancellation is no news", name)
		assert.NoError(t, r.Destroy(by, tc.timeout, &bound.Thing{}), name)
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

func TestCatchCrashReportsAJobThatDoesNotReturnEvenToAnOnErrorThatPanics(t *testing.T) {
	for want, job := range map[string]func(){
		"^$":                               func() {},
		"^ThingPool: panic: 7\ngoroutine ": func() { panic(7) },
		"^ThingPool: a hook called runtime.Goexit": runtime.Goexit,
	} {
		synctest.Test(t, func(t *testing.T) {
			var got string
			r := Runner{Log: &CrashLog{}, Factory: api.ThingPoolFactory{OnError: func(err error) { got += err.Error(); panic(err) }}}
			go func() {
				returned := false
				defer r.CatchCrash(&returned)
				job()
				returned = true
			}()
			synctest.Wait()
			assert.Regexp(t, want, got)
		})
	}
}
