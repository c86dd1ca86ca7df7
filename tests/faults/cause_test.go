package faults

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// An error names its cause.

func TestWaitThatEndsAmongFailingMakesSpeaksOfThem(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.BackgroundMakes, c.MaxActive, c.MaxWait = 2, 50, 2*time.Second
	}, func(t *testing.T, r *rig.Rig) {
		r.Times(2, "make", rig.RefusedAfter(r, 5*time.Second, "no route to host"))
		r.Always("make", rig.RefusedAfter(r, 5*time.Second, "connection refused"))
		for _, last := range []string{"", "no route to host", "connection refused"} {
			waiters := r.Queue(3)
			waiters[2].Cancel()
			waiters[2].WantError(context.Canceled)
			rig.Pass(10 * time.Second)
			waiters[0].WantError(thing.ErrThingPoolTimeout)
			waiters[1].WantError(thing.ErrThingPoolExhausted)
			for _, w := range waiters {
				assert.ErrorContains(t, w.Err, "makes running: 2")
				assert.ErrorContains(t, w.Err, last)
				assert.Equal(t, last != "", strings.Contains(w.Err.Error(), "failed"), w.Err)
				assert.NotContains(t, w.Err.Error(), "MaxActive")
			}
		}
	})
}

func TestWaitBehindOtherBorrowersMakesNamesThemAndMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Gives(context.DeadlineExceeded))
		require.Error(t, r.BorrowError())
		r.Stall("make")
		r.Ask()
		err := r.BorrowError()
		assert.ErrorIs(t, err, thing.ErrThingPoolTimeout)
		assert.Regexp(t, "MaxActive.*makes running: 1.*deadline exceeded", err)
		assert.NotErrorIs(t, err, context.DeadlineExceeded, "another borrower's error is only quoted")
	})
}

func TestWaitThatEndsAfterMakesHaveRecoveredBlamesOnlyMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Fails)
		require.Error(t, r.BorrowError())
		r.MustBorrow()
		assert.EqualError(t, r.BorrowError(), "ThingPool: exhausted under MaxActive: MaxWait passed (waited 1s; 1 active, 1 waiting)")
	})
}

func TestWaitThatEndsAmongMakesThatPanicSpeaksOfThem(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Gives(errors.New("an older fault")))
		r.Once("make", rig.Panics)
		r.Stall("make")
		require.Error(t, r.BorrowError())
		require.Error(t, r.BorrowError())
		assert.Regexp(t, "the last make failed.*panicked", r.BorrowError())
	})
}

func TestMaxWaitersBlamesMaxActiveOnlyIfEverySlotIsTaken(t *testing.T) {
	for _, slots := range []int{1, 50} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWaiters, c.MaxActive = 1, 1, slots }, func(t *testing.T, r *rig.Rig) {
			r.Stall("make")
			r.Queue(1)
			err := r.BorrowError()
			require.ErrorIs(t, err, thing.ErrThingPoolExhausted)
			assert.ErrorContains(t, err, "MaxWaiters 1")
			assert.Equal(t, slots == 1, strings.Contains(err.Error(), "MaxActive"), err)
		})
	}
}

// hooksOf gives the hooks of op that take a context.
func hooksOf(op rig.Operation) []string {
	return slices.DeleteFunc(strings.Fields(op.Hooks), func(hook string) bool { return hook == "reset" })
}

// wantHookError takes 0 for the object of a make.
func wantHookError(t *testing.T, err error, hook string, id int) *thing.ThingPoolHookError {
	t.Helper()
	var found *thing.ThingPoolHookError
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
	for name, edit := range map[string]func(*thing.ThingPoolConfig){
		"defaults":            rig.Defaults,
		"time limits":         func(c *thing.ThingPoolConfig) { c.MakeTimeout, c.HookTimeout = time.Hour, time.Hour },
		"background destroys": func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
				r.Set(edit)
				var object int
				r.Once(hook, func(_ context.Context, id int) error { object = id; return rig.ErrScripted })
				call := op.Begin(r)
				require.True(t, call.Ended())
				errs := slices.DeleteFunc(append(r.Reports(), call.Err), func(err error) bool { return !errors.Is(err, rig.ErrScripted) })
				require.NotEmpty(t, errs)
				for _, err := range errs {
					assert.Same(t, rig.ErrScripted, wantHookError(t, err, hook, object).Err)
					assert.Regexp(t, `^(ThingPool: new object is invalid: )?ThingPool: `+hook+`: the script failed this hook( \(waited .*\))?$`, err)
				}
			})
		})
	}
}

func TestPanicOfAHookIsLabelledForOnErrorAndUntouchedForACaller(t *testing.T) {
	for name, value := range map[string]any{"error": rig.ErrScripted, "text": rig.ErrScripted.Error()} {
		t.Run(name, func(t *testing.T) {
			rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
				var object int
				r.Once(hook, func(_ context.Context, id int) error { object = id; panic(value) })
				call := op.Begin(r)
				require.True(t, call.Ended())
				if !op.Background {
					assert.Equal(t, value, call.Panicked)
					return
				}
				reports := r.Reports()
				require.Len(t, reports, 1)
				assert.Regexp(t, `^ThingPool: panic: the script failed this hook\ngoroutine (?s:.*)faults/cause_test\.go`, reports[0])
				assert.EqualError(t, wantHookError(t, reports[0], hook, object).Err, rig.ErrScripted.Error())
				assert.Equal(t, name == "error", errors.Is(reports[0], rig.ErrScripted))
			})
		})
	}
}

func TestPanicOfADestroyBehindShutdownOrInTheBackgroundIsLabelled(t *testing.T) {
	for _, destroys := range []int{0, 1} {
		rig.Run(t, rig.DestroyingInBackground(1, destroys), func(t *testing.T, r *rig.Rig) {
			r.Fill(1)
			r.Once("destroy", rig.Panics)
			require.NoError(t, r.Shutdown(t.Context()))
			reports := r.Reports()
			require.Len(t, reports, 1)
			assert.Same(t, rig.ErrScripted, wantHookError(t, reports[0], "destroy", 1).Err)
		})
	}
}

func TestMakeThatGivesNothingIsAHookError(t *testing.T) {
	for text, acts := range map[string][]rig.Act{
		"ThingPool: make gave a nil object and no error":    {rig.Gives(rig.ErrGiveNil)},
		"ThingPool: make panicked or called runtime.Goexit": {rig.Panics, rig.Exits},
	} {
		for _, a := range acts {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 }, func(t *testing.T, r *rig.Rig) {
				r.Once("make", a)
				err := r.BorrowError()
				assert.EqualError(t, err, text+" (waited 0s; 0 active, 1 waiting)")
				assert.Error(t, wantHookError(t, err, "make", 0).Err)
			})
		}
	}
}

func TestThePoolsOwnErrorsAreNoHookErrors(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		errs := []error{r.Do(t.Context(), func(*thing.Thing) error { return rig.ErrScripted })}
		r.MustBorrow()
		errs = append(errs, r.BorrowError(), r.TryBorrowError(), r.Add(t.Context()))
		require.NoError(t, r.Close())
		for _, err := range append(errs, r.BorrowError()) {
			require.Error(t, err)
			assert.NotErrorAs(t, err, new(*thing.ThingPoolHookError))
		}
	})
}
