package pool

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An error names its cause.

// refusedAfter fails a make, as a server that is down does.
func refusedAfter(r *rig, d time.Duration, text string) act {
	return func(ctx context.Context, id int) error {
		_ = r.takes(d)(ctx, id)
		return errors.New(text)
	}
}

func TestWaitThatEndsAmongFailingMakesSpeaksOfThem(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.BackgroundMakes, c.MaxActive, c.MaxWait = 2, 50, 2*time.Second
	}, func(t *testing.T, r *rig) {
		r.times(2, "make", refusedAfter(r, 5*time.Second, "no route to host"))
		r.always("make", refusedAfter(r, 5*time.Second, "connection refused"))
		for _, last := range []string{"", "no route to host", "connection refused"} {
			waiters := r.queue(3)
			waiters[2].cancel()
			waiters[2].wantError(context.Canceled)
			pass(10 * time.Second)
			waiters[0].wantError(ErrThingPoolTimeout)
			waiters[1].wantError(ErrThingPoolExhausted)
			for _, w := range waiters {
				assert.ErrorContains(t, w.err, "makes running: 2")
				assert.ErrorContains(t, w.err, last)
				assert.Equal(t, last != "", strings.Contains(w.err.Error(), "failed"), w.err)
				assert.NotContains(t, w.err.Error(), "MaxActive")
			}
		}
	})
}

func TestWaitBehindOtherBorrowersMakesNamesThemAndMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("make", gives(context.DeadlineExceeded))
		require.Error(t, r.borrowError())
		r.stall("make")
		r.ask()
		err := r.borrowError()
		assert.ErrorIs(t, err, ErrThingPoolTimeout)
		assert.Regexp(t, "MaxActive.*makes running: 1.*deadline exceeded", err)
		assert.NotErrorIs(t, err, context.DeadlineExceeded, "another borrower's error is only quoted")
	})
}

func TestWaitThatEndsAfterMakesHaveRecoveredBlamesOnlyMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("make", fails)
		require.Error(t, r.borrowError())
		r.borrow()
		assert.EqualError(t, r.borrowError(), "ThingPool: exhausted under MaxActive: MaxWait passed (waited 1s; 1 active, 1 waiting)")
	})
}

func TestWaitThatEndsAmongMakesThatPanicSpeaksOfThem(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("make", gives(errors.New("an older fault")))
		r.once("make", panics)
		r.stall("make")
		require.Error(t, r.borrowError())
		require.Error(t, r.borrowError())
		assert.Regexp(t, "the last make failed.*panicked", r.borrowError())
	})
}

func TestMaxWaitersBlamesMaxActiveOnlyIfEverySlotIsTaken(t *testing.T) {
	for _, slots := range []int{1, 50} {
		withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWaiters, c.MaxActive = 1, 1, slots }, func(t *testing.T, r *rig) {
			r.stall("make")
			r.queue(1)
			err := r.borrowError()
			require.ErrorIs(t, err, ErrThingPoolExhausted)
			assert.ErrorContains(t, err, "MaxWaiters 1")
			assert.Equal(t, slots == 1, strings.Contains(err.Error(), "MaxActive"), err)
		})
	}
}

// hooksOf gives the hooks of op that take a context.
func hooksOf(op operation) []string {
	return slices.DeleteFunc(strings.Fields(op.hooks), func(hook string) bool { return hook == "reset" })
}

// wantHookError takes 0 for the object of a make.
func wantHookError(t *testing.T, err error, hook string, id int) *ThingPoolHookError {
	t.Helper()
	var found *ThingPoolHookError
	require.ErrorAs(t, err, &found)
	assert.Equal(t, hook, found.Hook)
	if id == 0 {
		assert.Nil(t, found.Value)
	} else if assert.NotNil(t, found.Value) {
		assert.Equal(t, id, found.Value.ID)
	}
	return found
}

func TestEveryErrorOfAHookNamesTheHookAndItsObject(t *testing.T) {
	for name, edit := range map[string]func(*ThingPoolConfig){
		"defaults":            defaults,
		"time limits":         func(c *ThingPoolConfig) { c.MakeTimeout, c.HookTimeout = time.Hour, time.Hour },
		"background destroys": func(c *ThingPoolConfig) { c.BackgroundDestroys = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
				r.set(edit)
				var object int
				r.once(hook, func(_ context.Context, id int) error { object = id; return errScripted })
				call := op.begin(r)
				require.True(t, call.ended())
				errs := slices.DeleteFunc(append(r.reports(), call.err), func(err error) bool { return !errors.Is(err, errScripted) })
				require.NotEmpty(t, errs)
				for _, err := range errs {
					assert.Same(t, errScripted, wantHookError(t, err, hook, object).Err)
					assert.Regexp(t, `^(ThingPool: new object is invalid: )?ThingPool: `+hook+`: the script failed this hook( \(waited .*\))?$`, err)
				}
			})
		})
	}
}

func TestPanicOfAHookIsLabelledForOnErrorAndUntouchedForACaller(t *testing.T) {
	for name, value := range map[string]any{"error": errScripted, "text": errScripted.Error()} {
		t.Run(name, func(t *testing.T) {
			forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
				var object int
				r.once(hook, func(_ context.Context, id int) error { object = id; panic(value) })
				call := op.begin(r)
				require.True(t, call.ended())
				if !op.background {
					assert.Equal(t, value, call.panicked)
					return
				}
				reports := r.reports()
				require.Len(t, reports, 1)
				assert.Regexp(t, `^ThingPool: panic: the script failed this hook\ngoroutine (?s:.*)fault_cause_test\.go`, reports[0])
				assert.EqualError(t, wantHookError(t, reports[0], hook, object).Err, errScripted.Error())
				assert.Equal(t, name == "error", errors.Is(reports[0], errScripted))
			})
		})
	}
}

func TestPanicOfADestroyBehindShutdownOrInTheBackgroundIsLabelled(t *testing.T) {
	for _, destroys := range []int{0, 1} {
		withRig(t, destroyingInBackground(1, destroys), func(t *testing.T, r *rig) {
			r.fill(1)
			r.once("destroy", panics)
			require.NoError(t, r.Shutdown(t.Context()))
			reports := r.reports()
			require.Len(t, reports, 1)
			assert.Same(t, errScripted, wantHookError(t, reports[0], "destroy", 1).Err)
		})
	}
}

func TestMakeThatGivesNothingIsAHookError(t *testing.T) {
	for text, acts := range map[string][]act{
		"ThingPool: make gave a nil object and no error":    {gives(errGiveNil)},
		"ThingPool: make panicked or called runtime.Goexit": {panics, exits},
	} {
		for _, a := range acts {
			withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes = 1 }, func(t *testing.T, r *rig) {
				r.once("make", a)
				err := r.borrowError()
				assert.EqualError(t, err, text+" (waited 0s; 0 active, 1 waiting)")
				assert.Error(t, wantHookError(t, err, "make", 0).Err)
			})
		}
	}
}

func TestThePoolsOwnErrorsAreNoHookErrors(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig) {
		errs := []error{r.Do(t.Context(), func(*Thing) error { return errScripted })}
		r.borrow()
		errs = append(errs, r.borrowError(), r.tryBorrowError(), r.Add(t.Context()))
		require.NoError(t, r.Close())
		for _, err := range append(errs, r.borrowError()) {
			require.Error(t, err)
			assert.NotErrorAs(t, err, new(*ThingPoolHookError))
		}
	})
}
