package pool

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
)

// Bound hooks, the contexts of hooks, and OnError.

func TestBoundMakeAndResetNeedNoFactory(t *testing.T) {
	p := MustNewThingPool(ThingPoolFactory{})
	var first *Thing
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
	p := MustNewThingPool(ThingPoolFactory{}, func(c *ThingPoolConfig) {
		c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle, c.TestOnCreate = true, true, true, true
	})
	p.Get().Return()
	require.NoError(t, p.Evict())
	assert.Equal(t, 1, p.NumIdle())
}

func TestResetFollowsPassivateOnlyWhenThatSucceeds(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 1, true }, func(t *testing.T, r *rig) {
		r.fill(1)
		r.logsReset = true
		require.NoError(t, r.Evict())
		r.wantCalls("activate 1, validate 1, passivate 1, reset 1")

		lease := r.borrow()
		lease.Value().Data = 7
		waiter := r.ask()
		lease.Return()
		assert.Zero(t, waiter.wantObject(1).Value().Data)
		r.calls()

		r.once("passivate", fails)
		waiter.lease.Return()
		r.wantCalls("passivate 1, destroy 1")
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
func watchContexts(r *rig) map[string]hookContext {
	seen := map[string]hookContext{}
	for hook := range strings.FieldsSeq("make activate validate passivate destroy") {
		r.always(hook, func(ctx context.Context, _ int) error {
			c := hookContext{callersValue: ctx.Value(callerKey{}) != nil, cancellable: ctx.Done() != nil}
			if deadline, ok := ctx.Deadline(); ok {
				c.timeLeft = time.Until(deadline)
			}
			r.locked(func() { seen[hook] = c })
			return ctx.Err()
		})
	}
	return seen
}

func TestEachHookGetsItsDocumentedContext(t *testing.T) {
	const callers, makes, hooks = time.Hour, time.Minute, time.Second
	for name, tc := range map[string]struct {
		makeTimeout, hookTimeout                         time.Duration
		make, underCaller, destroyUnderCaller, elsewhere hookContext
	}{
		"no timeouts": {0, 0,
			hookContext{true, true, callers}, hookContext{true, true, callers}, hookContext{true, false, 0}, hookContext{}},
		"MakeTimeout": {makes, 0,
			hookContext{true, true, makes}, hookContext{true, true, callers}, hookContext{true, false, 0}, hookContext{}},
		"HookTimeout": {0, hooks,
			hookContext{true, true, callers}, hookContext{true, true, hooks}, hookContext{true, true, hooks}, hookContext{false, true, hooks}},
		"timeouts past the caller's deadline": {year, year,
			hookContext{true, true, callers}, hookContext{true, true, year}, hookContext{true, true, year}, hookContext{false, true, year}},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) {
				c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle, c.MinIdle = true, true, true, 1
				c.MakeTimeout, c.HookTimeout = tc.makeTimeout, tc.hookTimeout
			}, func(t *testing.T, r *rig) {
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

				lease, err := r.track(r.Borrow(ctx))
				require.NoError(t, err)
				want("Borrow", tc.make, "make")
				want("Borrow", tc.underCaller, "activate", "validate")
				require.NoError(t, r.Prepare(ctx))
				want("Prepare", tc.make, "make")
				want("Prepare", tc.underCaller, "validate", "passivate")
				lease.Return()
				want("Return", tc.elsewhere, "validate", "passivate")
				require.NoError(t, r.Evict())
				want("Evict", tc.elsewhere, "activate", "validate", "passivate")
				require.NoError(t, r.borrow().Invalidate())
				want("Invalidate", tc.elsewhere, "destroy")
				r.set(func(c *ThingPoolConfig) { c.MaxIdle = 0 })
				want("Reconfigure", tc.elsewhere, "destroy")
				require.NoError(t, r.Add(ctx))
				want("Add", tc.make, "make")
				want("Add", tc.underCaller, "validate", "passivate")
				want("Add", tc.destroyUnderCaller, "destroy")
			})
		})
	}
}

func TestHookTimeoutSparesAnObjectFromAnImpatientBorrower(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.TestOnBorrow, c.HookTimeout = true, time.Minute }, func(t *testing.T, r *rig) {
		r.fill(1)
		r.once("validate", func(ctx context.Context, _ int) error { time.Sleep(time.Second); return ctx.Err() })
		borrower := r.ask()
		borrower.cancel()
		pass(time.Second)
		require.True(t, borrower.ended())
		borrower.lease.Return()
		r.wantCounts(0, 1, 0)
		assert.Empty(t, r.callsOf("destroy"))
	})
}

func TestTimeoutsEndHooksThatHang(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MakeTimeout, c.HookTimeout = time.Minute, time.Second }, func(t *testing.T, r *rig) {
		r.fill(1)
		for _, hook := range []string{"activate", "destroy", "make"} {
			r.once(hook, awaitsContext)
		}
		borrower := r.ask()
		pass(time.Hour)
		borrower.wantError(context.DeadlineExceeded)
		assert.Equal(t, 62*time.Second, borrower.took)
		r.wantReports(context.DeadlineExceeded, context.DeadlineExceeded)
	})
}

func TestCloseEndsTheContextsOfThePoolsOwnGoroutinesButNotDestroys(t *testing.T) {
	for _, timeout := range []time.Duration{0, year} {
		forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
			r.set(func(c *ThingPoolConfig) { c.HookTimeout, c.MakeTimeout = timeout, timeout })
			var ctx context.Context
			r.once(hook, func(c context.Context, _ int) error { ctx = c; <-t.Context().Done(); return nil })
			op.begin(r)
			require.NoError(t, r.Close())
			assert.Equal(t, op.background && hook != "destroy" && hook != "reset", ctx.Err() != nil)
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
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		r.once(hook, fails)
		call := op.begin(r)
		name := op.name + "/" + hook
		assert.Equal(t, slices.Contains(received, name) || slices.Contains(both, name), errors.Is(call.err, errScripted))
		reports := r.reports()
		if slices.Contains(received, name) {
			assert.Empty(t, reports)
			return
		}
		require.Len(t, reports, 1)
		assert.ErrorIs(t, reports[0], errScripted)
		assert.ErrorContains(t, reports[0], hook)
	})
}

func TestDiscardFromAHookDropsTheObjectAndStaysOutOfOnError(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		if hook == "make" || hook == "destroy" {
			return
		}
		r.once(hook, gives(fmt.Errorf("too big: %w", ErrThingPoolDiscard)))
		op.begin(r)
		r.wantReports()
		assert.EqualValues(t, 1, r.Stats().DestroyedBad)
	})
}

func TestPanicInMaintenanceIsReportedWithItsValueAndStack(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("make", panics)
		r.once("make", does(func() { panic("a string") }))
		pass(2 * time.Second)
		reports := r.reports()
		require.Len(t, reports, 2)
		assert.ErrorIs(t, reports[0], errScripted)
		assert.ErrorContains(t, reports[0], "pool.panics")
		assert.ErrorContains(t, reports[1], "a string")
	})
}

func TestOnErrorThatPanicsLosesNoSlot(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		book := captureLog(t)
		r.always("OnError", panics)
		r.once(hook, fails)
		assert.True(t, op.begin(r).ended())
		assert.Equal(t, op.background && len(r.reports()) > 0, len(book.take()) > 0, "a panic that reaches no caller is logged")
	})
}

func TestErrorsNeedNoOnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := captureLog(t)
		p := MustNewThingPool(ThingPoolFactory{
			Passivate: func(context.Context, *Thing) error { return errScripted },
			Destroy:   func(context.Context, *Thing) error { panic(errScripted) },
		}, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second })
		pass(3 * time.Second)
		require.NoError(t, p.Shutdown(t.Context()))
		assert.EqualValues(t, 3, p.Stats().DestroyedBad)
		assert.Len(t, book.take(), 1, "the panic is logged, and the error is not")
	})
}

func TestHookErrorIsReportedEvenIfDestroyThenPanics(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		lease := r.borrow()
		r.fill(1)
		r.always("destroy", panics)
		r.once("activate", fails)
		assert.Panics(t, func() { _ = r.borrowError() })
		r.wantReports(errScripted)
		r.once("passivate", fails)
		assert.Panics(t, lease.Return)
		r.wantReports(errScripted)
	})
}

func TestHookThatWaitsOnItsOwnPoolWaitsForItsOwnSlot(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("destroy", func(ctx context.Context, _ int) error {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			return errors.Join(r.borrowError(), r.Shutdown(ctx))
		})
		err := r.borrow().Invalidate()
		assert.ErrorIs(t, err, ErrThingPoolTimeout)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
