package api

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func pingingUnderHookTimeout(c *thing.ThingPoolConfig) {
	c.MaxActive, c.TestOnBorrow, c.HookTimeout = 1, true, time.Second
}

func TestMakeOutlivesItsBorrowerAndIsTakenInAsByAdd(t *testing.T) {
	rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) { c.TestOnReturn = true }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", r.Takes(300*time.Millisecond))
		impatient := r.AskWithin(200 * time.Millisecond)

		rig.Pass(200 * time.Millisecond)
		impatient.WantError(context.DeadlineExceeded)
		assert.Equal(t, 1, r.Stats().Making)

		rig.Pass(100 * time.Millisecond)
		r.WantCalls("make 1, validate 1, passivate 1")
		r.WantCounts(0, 1, 0)

		s := r.Stats()
		assert.Zero(t, s.Making)
		assert.Equal(t, 300*time.Millisecond, s.MakeTime)
	})
}

func TestBorrowerWaitsForItsOwnMake(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxWait = time.Second }, func(_ *testing.T, r *rig.Rig) {
		other := r.MustBorrow()
		resume := r.Stall("make")
		borrower := r.Ask()

		other.Return()
		rig.Pass(time.Hour)
		borrower.WantBlocked()

		resume(nil)
		borrower.WantObject(2)
	})
}

func TestMakeThatHasLostItsBorrowerEndsInItsTime(t *testing.T) {
	for name, tc := range map[string]struct {
		makeTimeout, goesOnFor time.Duration
	}{
		"ten seconds more": {0, 10 * time.Second},
		"MakeTimeout":      {time.Hour, time.Hour - time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MakeTimeout = tc.makeTimeout }, func(t *testing.T, r *rig.Rig) {
				r.Once("make", rig.AwaitsContext)
				borrower := r.Ask()
				rig.Pass(time.Minute)
				borrower.Cancel()
				borrower.WantError(context.Canceled)

				rig.Pass(tc.goesOnFor - 1)
				r.WantCalls("")
				rig.Pass(1)
				r.WantCalls("make failed")
				assert.Len(t, r.Reports(), 1)
				assert.Empty(t, rig.GoroutinesInThePool())
			})
		})
	}
}

func TestCloseEndsWorkThatHasLostItsBorrower(t *testing.T) {
	for _, hook := range []string{"make", "activate", "validate"} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, pingingUnderHookTimeout, func(_ *testing.T, r *rig.Rig) {
				r.Once(hook, rig.AwaitsContext)
				borrower := r.Ask()
				borrower.Cancel()
				borrower.WantError(context.Canceled)

				r.Start(r.Shutdown).WantError(nil)
				r.WantReports()
			})
		})
	}
}

func TestCheckOutlivesItsBorrowerUnderHookTimeout(t *testing.T) {
	rig.PlainAndKeyed(t, pingingUnderHookTimeout, func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("validate", r.Takes(900*time.Millisecond))
		impatient, next := r.AskWithin(50*time.Millisecond), r.Ask()

		rig.Pass(50 * time.Millisecond)
		impatient.WantError(context.DeadlineExceeded)
		next.WantBlocked()

		rig.Pass(850 * time.Millisecond)
		next.WantObject(1)
		r.WantCalls("activate 1, validate 1, passivate 1, activate 1, validate 1")
	})
}

func TestFaultOfWorkThatHasLostItsBorrowerGoesToOnError(t *testing.T) {
	faults := map[string]rig.Act{"error": rig.Fails, "panic": rig.Panics, "Goexit": rig.Exits}

	for _, hook := range []string{"make", "activate", "validate"} {
		for name, fault := range faults {
			t.Run(hook+"/"+name, func(t *testing.T) {
				rig.Run(t, pingingUnderHookTimeout, func(t *testing.T, r *rig.Rig) {
					r.Once(hook, func(ctx context.Context, id int) error {
						time.Sleep(time.Millisecond)
						return fault(ctx, id)
					})
					borrower := r.Ask()
					borrower.Cancel()
					borrower.WantError(context.Canceled)

					rig.Pass(time.Millisecond)
					reports := r.Reports()
					require.Len(t, reports, 1)
					if name != "Goexit" {
						assert.ErrorIs(t, reports[0], rig.ErrScripted)
					}

					r.WantCounts(0, 0, 0)
					r.MustBorrow()
				})
			})
		}
	}
}

func TestBorrowerCrashesAsItsHookDid(t *testing.T) {
	for _, hook := range []string{"make", "validate"} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, pingingUnderHookTimeout, func(t *testing.T, r *rig.Rig) {
				r.Once(hook, rig.Panics)
				assert.Same(t, rig.ErrScripted, r.Ask().Panicked)

				r.Once(hook, rig.Exits)
				exited := r.Ask()
				assert.True(t, exited.Ended() && !exited.Returned && exited.Panicked == nil)

				r.Once(hook, dereferenceNil)
				var bug runtime.Error
				require.ErrorAs(t, r.Ask().Panicked.(error), &bug)
				assert.Regexp(t, `(?s)nil pointer.*dereferenceNil`, bug, "it says where the hook was")

				r.WantReports()
			})
		})
	}
}

func dereferenceNil(_ context.Context, id int) error {
	things := map[int]*thing.Thing{}
	things[id].Data++

	return nil
}

func TestLostMakesGiveWayToAWaiterButForTheLast(t *testing.T) {
	for name, wait := range map[string]bool{"with a waiter": true, "with none": false} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, rig.Sized(3), func(t *testing.T, r *rig.Rig) {
				r.Once("make", r.Takes(20*time.Millisecond))
				require.NoError(t, r.MustBorrow().Invalidate())

				r.Times(3, "make", rig.AwaitsContext)
				for _, borrower := range r.Queue(3) {
					borrower.Cancel()
					borrower.WantError(context.Canceled)
				}

				rig.Pass(7500 * time.Millisecond)
				stillMaking := 3
				if wait {
					stillMaking = 1
					r.Queue(3)
				}

				rig.Pass(1500 * time.Millisecond)
				s := r.Stats()
				assert.Equal(t, []int{stillMaking, 3 - stillMaking}, []int{s.Making, s.Active}, "Making, Active")

				rig.Pass(time.Second)
				assert.Zero(t, r.Stats().Making)
			})
		})
	}
}
