package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Bound hooks, the contexts of hooks, and OnError.

func TestBoundMakeAndResetNeedNoFactory(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{})
	var first *thing.Thing
	for range 3 {
		lease := p.Get()
		first = cmp.Or(first, lease.Value())
		assert.Same(t, first, lease.Value())
		assert.Zero(t, first.Data)
		first.Data = 7
		lease.Return()
	}
}

func TestTestSettingsWithoutAValidateHookRefuseNothing(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) {
		c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle, c.TestOnCreate = true, true, true, true
	})
	p.Get().Return()
	require.NoError(t, p.Evict())
	assert.Equal(t, 1, p.NumIdle())
}

func TestResetFollowsPassivateOnlyWhenThatSucceeds(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 1, true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.LogsReset = true
		require.NoError(t, r.Evict())
		r.WantCalls("activate 1, validate 1, passivate 1, reset 1")

		lease := r.MustBorrow()
		lease.Value().Data = 7
		waiter := r.Ask()
		lease.Return()
		assert.Zero(t, waiter.WantObject(1).Value().Data)
		r.Calls()

		r.Once("passivate", rig.Fails)
		waiter.Lease.Return()
		r.WantCalls("passivate 1, destroy 1")
	})
}

type callerKey struct{}

// hookContext is what a hook saw of its context.
type hookContext struct {
	callersValue bool
	cancellable  bool
	timeLeft     time.Duration // 0 without a deadline
}

// watchContexts records the context of the latest call of each hook.
func watchContexts(r *rig.Rig) map[string]hookContext {
	seen := map[string]hookContext{}
	for hook := range strings.FieldsSeq("make activate validate passivate destroy") {
		r.Always(hook, func(ctx context.Context, _ int) error {
			c := hookContext{callersValue: ctx.Value(callerKey{}) != nil, cancellable: ctx.Done() != nil}
			if deadline, ok := ctx.Deadline(); ok {
				c.timeLeft = time.Until(deadline)
			}
			r.Locked(func() { seen[hook] = c })
			return ctx.Err()
		})
	}
	return seen
}

func TestEachHookGetsItsDocumentedContext(t *testing.T) {
	const callers, makes, hooks = time.Hour, time.Minute, time.Second
	const withGrace = callers + 10*time.Second

	for name, tc := range map[string]struct {
		makeTimeout, hookTimeout                         time.Duration
		make, underCaller, destroyUnderCaller, elsewhere hookContext
	}{
		"no timeouts": {0, 0,
			hookContext{true, true, withGrace}, hookContext{true, true, callers}, hookContext{true, false, 0}, hookContext{}},
		"MakeTimeout": {makes, 0,
			hookContext{true, true, makes}, hookContext{true, true, callers}, hookContext{true, false, 0}, hookContext{}},
		"HookTimeout": {0, hooks,
			hookContext{true, true, withGrace}, hookContext{true, true, hooks}, hookContext{true, true, hooks}, hookContext{false, true, hooks}},
		"timeouts past the caller's deadline": {rig.Year, rig.Year,
			hookContext{true, true, rig.Year}, hookContext{true, true, rig.Year}, hookContext{true, true, rig.Year}, hookContext{false, true, rig.Year}},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) {
				c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle, c.MinIdle = true, true, true, 1
				c.MakeTimeout, c.HookTimeout = tc.makeTimeout, tc.hookTimeout
			}, func(t *testing.T, r *rig.Rig) {
				ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), callerKey{}, true), callers)
				defer cancel()
				seen := watchContexts(r)
				want := func(op string, context hookContext, hooks ...string) {
					for _, hook := range hooks {
						require.Contains(t, seen, hook, op)
						assert.Equal(t, context, seen[hook], "%s under %s", hook, op)
						delete(seen, hook)
					}
				}

				lease, err := r.Track(r.Borrow(ctx))
				require.NoError(t, err)
				want("Borrow", tc.make, "make")
				want("Borrow", tc.underCaller, "activate", "validate")
				require.NoError(t, r.Prepare(ctx))
				makeInCaller := hookContext{true, true, min(tc.make.timeLeft, callers)}
				want("Prepare", makeInCaller, "make")
				want("Prepare", tc.underCaller, "validate", "passivate")
				lease.Return()
				want("Return", tc.elsewhere, "validate", "passivate")
				require.NoError(t, r.Evict())
				want("Evict", tc.elsewhere, "activate", "validate", "passivate")
				require.NoError(t, r.MustBorrow().Invalidate())
				want("Invalidate", tc.elsewhere, "destroy")
				r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 })
				want("Reconfigure", tc.elsewhere, "destroy")
				require.NoError(t, r.Add(ctx))
				want("Add", makeInCaller, "make")
				want("Add", tc.underCaller, "validate", "passivate")
				want("Add", tc.destroyUnderCaller, "destroy")
			})
		})
	}
}

func TestHookTimeoutSparesAnObjectFromAnImpatientBorrower(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestOnBorrow, c.HookTimeout = true, time.Minute }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("validate", func(ctx context.Context, _ int) error { time.Sleep(time.Second); return ctx.Err() })
		borrower := r.Ask()
		borrower.Cancel()
		rig.Pass(time.Second)
		require.True(t, borrower.Ended())
		borrower.Lease.Return()
		r.WantCounts(0, 1, 0)
		assert.Empty(t, r.CallsOf("destroy"))
	})
}

func TestTimeoutsEndHooksThatHang(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MakeTimeout, c.HookTimeout = time.Minute, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		for _, hook := range []string{"activate", "destroy", "make"} {
			r.Once(hook, rig.AwaitsContext)
		}
		borrower := r.Ask()
		rig.Pass(time.Hour)
		borrower.WantError(context.DeadlineExceeded)
		assert.Equal(t, 62*time.Second, borrower.Took)
		r.WantReports(context.DeadlineExceeded, context.DeadlineExceeded)
	})
}

func TestCloseEndsTheContextsOfThePoolsOwnGoroutinesButNotDestroys(t *testing.T) {
	for _, timeout := range []time.Duration{0, rig.Year} {
		rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
			r.Set(func(c *thing.ThingPoolConfig) { c.HookTimeout, c.MakeTimeout = timeout, timeout })
			var ctx context.Context
			r.Once(hook, func(c context.Context, _ int) error { ctx = c; <-t.Context().Done(); return nil })
			op.Begin(r)
			require.NoError(t, r.Close())
			assert.Equal(t, op.Background && hook != "destroy" && hook != "reset", ctx.Err() != nil)
		})
	}
}

func TestHookErrorGoesToItsCallerOrElseToOnError(t *testing.T) {
	received := []string{
		"Borrow of a new object/make", "Borrow of a new object/activate", "Borrow of a new object/validate",
		"TryBorrow/make", "TryBorrow/activate", "TryBorrow/validate", "Do/make", "Do/activate",
		"Invalidate/destroy", "Add/make", "Prepare/make", "background make/make",
	}
	both := []string{"Prepare/validate", "Prepare/passivate", "Prepare/reset"}
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		r.Once(hook, rig.Fails)
		call := op.Begin(r)
		name := op.Name + "/" + hook
		assert.Equal(t, slices.Contains(received, name) || slices.Contains(both, name), errors.Is(call.Err, rig.ErrScripted))
		reports := r.Reports()
		if slices.Contains(received, name) {
			assert.Empty(t, reports)
			return
		}
		require.Len(t, reports, 1)
		assert.ErrorIs(t, reports[0], rig.ErrScripted)
		assert.ErrorContains(t, reports[0], hook)
	})
}

func TestDiscardFromAHookDropsTheObjectAndStaysOutOfOnError(t *testing.T) {
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		if hook == "make" || hook == "destroy" {
			return
		}
		r.Once(hook, rig.Gives(fmt.Errorf("too big: %w", thing.ErrThingPoolDiscard)))
		op.Begin(r)
		r.WantReports()
		assert.EqualValues(t, 1, r.Stats().DestroyedBad)
	})
}

func TestPanicInMaintenanceIsReportedWithItsValueAndStack(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Panics)
		r.Once("make", rig.Does(func() { panic("a string") }))
		rig.Pass(2 * time.Second)
		reports := r.Reports()
		require.Len(t, reports, 2)
		assert.ErrorIs(t, reports[0], rig.ErrScripted)
		assert.ErrorContains(t, reports[0], "rig.Panics")
		assert.ErrorContains(t, reports[1], "a string")
	})
}

func TestOnErrorThatPanicsLosesNoSlot(t *testing.T) {
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		book := captureLog(t)
		r.Always("OnError", rig.Panics)
		r.Once(hook, rig.Fails)
		assert.True(t, op.Begin(r).Ended())
		assert.Equal(t, op.Background && len(r.Reports()) > 0, len(book.take()) > 0, "a panic that reaches no caller is logged")
	})
}

func TestErrorsNeedNoOnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		p := thing.MustNewThingPool(thing.ThingPoolFactory{
			Passivate: func(context.Context, *thing.Thing) error { return rig.ErrScripted },
			Destroy:   func(context.Context, *thing.Thing) error { panic(rig.ErrScripted) },
		}, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second })
		rig.Pass(3 * time.Second)
		require.NoError(t, p.Shutdown(t.Context()))
		assert.EqualValues(t, 3, p.Stats().DestroyedBad)
		assert.Len(t, book.take(), 1, "the panic is logged, and the error is not")
	})
}

func TestHookErrorIsReportedEvenIfDestroyThenPanics(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		r.Fill(1)
		r.Always("destroy", rig.Panics)
		r.Once("activate", rig.Fails)
		assert.Panics(t, func() { _ = r.BorrowError() })
		r.WantReports(rig.ErrScripted)
		r.Once("passivate", rig.Fails)
		assert.Panics(t, lease.Return)
		r.WantReports(rig.ErrScripted)
	})
}

func TestHookThatWaitsOnItsOwnPoolWaitsForItsOwnSlot(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("destroy", func(ctx context.Context, _ int) error {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			return errors.Join(r.BorrowError(), r.Shutdown(ctx))
		})
		err := r.MustBorrow().Invalidate()
		assert.ErrorIs(t, err, thing.ErrThingPoolTimeout)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
