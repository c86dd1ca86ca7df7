package benchmark

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

var errCondHook = errors.New("the hook failed")

// condFixture is a sync.Cond pool whose hooks all call onHook. Its cleanup
// checks that no slot was lost, and that each object was destroyed once.
type condFixture struct {
	*thingPoolCond
	t      *testing.T
	onHook func(hook string) error

	made      atomic.Int64
	destroyed sync.Map // by ID
}

func newCondFixture(t *testing.T, config thingPoolCondConfig) *condFixture {
	pass := func(string) error { return nil }
	f := &condFixture{t: t, onHook: pass}
	hook := func(name string) func(context.Context, *bound.Thing) error {
		return func(context.Context, *bound.Thing) error { return f.onHook(name) }
	}
	f.thingPoolCond = openThingPoolCond(api.ThingPoolFactory{
		Make: func(context.Context) (*bound.Thing, error) {
			if err := f.onHook("make"); err != nil {
				return nil, err
			}
			return &bound.Thing{ID: int(f.made.Add(1)), OnReset: func() { _ = f.onHook("reset") }}, nil
		},
		Activate:  hook("activate"),
		Validate:  hook("validate"),
		Passivate: hook("passivate"),
		Destroy: func(_ context.Context, v *bound.Thing) error {
			_, again := f.destroyed.LoadOrStore(v.ID, true)
			assert.False(t, again, "object %d was destroyed twice", v.ID)
			return f.onHook("destroy")
		},
	}, bound.HookValidate|bound.HookReset, config)
	t.Cleanup(func() {
		f.onHook = pass
		f.Close()
		assert.Zero(t, f.slotsTaken, "slots still taken")
		for id := 1; id <= int(f.made.Load()); id++ {
			_, destroyed := f.destroyed.Load(id)
			assert.True(t, destroyed, "object %d was never destroyed", id)
		}
	})
	return f
}

func (f *condFixture) mustBorrow() thingPoolCondLease {
	lease, err := f.Borrow(context.Background())
	require.NoError(f.t, err)
	return lease
}

// queue starts a borrow that must wait. It returns what it gets at once.
func (f *condFixture) queue(ctx context.Context) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		lease, err := f.Borrow(ctx)
		lease.Return()
		outcome <- err
	}()
	synctest.Wait()
	require.Empty(f.t, outcome, "the borrow did not wait")
	return outcome
}

// condEachWake runs test in a bubble, with Signal and then with Broadcast.
func condEachWake(t *testing.T, config thingPoolCondConfig, test func(*testing.T, *condFixture)) {
	for _, config.broadcast = range []bool{false, true} {
		t.Run(fmt.Sprint("broadcast=", config.broadcast), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newCondFixture(t, config)) })
		})
	}
}

func TestCondLendsInOrder(t *testing.T) {
	for fifo, want := range map[bool][]int{false: {3, 3, 3, 3, 3, 3, 3}, true: {1, 2, 3, 1, 2, 3, 1}} {
		f := newCondFixture(t, thingPoolCondConfig{maxActive: 3, fifo: fifo})
		for _, lease := range []thingPoolCondLease{f.mustBorrow(), f.mustBorrow(), f.mustBorrow()} {
			lease.Return()
		}
		var got []int
		for range want {
			lease := f.mustBorrow()
			got = append(got, lease.Value().ID)
			lease.Return()
		}
		assert.Equal(t, want, got, "fifo=%v", fifo)
	}
}

func TestCondRunsHooksInOrderOutsideItsLock(t *testing.T) {
	f := newCondFixture(t, thingPoolCondConfig{maxActive: 1})
	var got []string
	f.onHook = func(hook string) error {
		require.True(t, f.mu.TryLock(), "%s ran under the lock", hook)
		f.mu.Unlock()
		got = append(got, hook)
		return nil
	}
	f.mustBorrow().Return()
	f.mustBorrow().Return()
	f.Close()
	assert.Equal(t, []string{
		"make", "activate", "validate", "passivate", "reset",
		"activate", "validate", "passivate", "reset", "destroy",
	}, got)
}

func TestCondRunsOnlyTheBoundHooksThatItIsGiven(t *testing.T) {
	ctx := t.Context()
	_, err := openThingPoolCond(api.ThingPoolFactory{}, 0, thingPoolCondConfig{maxActive: 1}).Borrow(ctx)
	require.EqualError(t, err, "make gave no object")

	// A validate that is not bound leaves TestOnBorrow off.
	factory := api.ThingPoolFactory{Validate: func(context.Context, *bound.Thing) error { return errCondHook }}
	for allowed, want := range map[bound.Hooks]int{bound.HookMake: 7, bound.HookMake | bound.HookReset: 0} {
		lease, err := openThingPoolCond(factory, allowed, thingPoolCondConfig{maxActive: 1}).Borrow(ctx)
		require.NoError(t, err)
		thing := lease.Value()
		thing.Data = 7
		lease.Return()
		assert.Equal(t, want, thing.Data)
	}
}

func TestCondLeaseEndsOnce(t *testing.T) {
	f := newCondFixture(t, thingPoolCondConfig{maxActive: 2})
	stale := f.mustBorrow()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(stale.Return)
	}
	wg.Wait()
	assert.Panics(t, func() { stale.Value() })

	current := f.mustBorrow()
	defer current.Return()
	current.Value().Data = 7
	stale.Return()
	thingPoolCondLease{}.Return()
	assert.Equal(t, 7, current.Value().Data)

	other := f.mustBorrow()
	defer other.Return()
	assert.NotSame(t, current.Value(), other.Value())
}

func TestCondRefusesAnEndedContext(t *testing.T) {
	f := newCondFixture(t, thingPoolCondConfig{maxActive: 1})
	f.mustBorrow().Return()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := f.Borrow(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestCondCancelsOnlyTheWaiterWhoseContextEnded(t *testing.T) {
	condEachWake(t, thingPoolCondConfig{maxActive: 1, maxWait: math.MaxInt64}, func(t *testing.T, f *condFixture) {
		lease := f.mustBorrow()
		time.Sleep(time.Second)
		ctx, cancel := context.WithCancel(t.Context())
		patient, impatient := f.queue(t.Context()), f.queue(ctx)
		cancel()
		require.ErrorIs(t, <-impatient, context.Canceled)
		lease.Return()
		assert.NoError(t, <-patient)
	})
}

func TestCondLosesNoWakeToAWaiterThatGivesUp(t *testing.T) {
	condEachWake(t, thingPoolCondConfig{maxActive: 1}, func(t *testing.T, f *condFixture) {
		for range 100 {
			lease := f.mustBorrow()
			ctx, cancel := context.WithCancel(t.Context())
			first, second := f.queue(ctx), f.queue(context.Background())
			go cancel()
			lease.Return()
			if err := <-first; err != nil { // it may have been served in time
				require.ErrorIs(t, err, context.Canceled)
			}
			require.NoError(t, <-second)
		}
	})
}

func TestCondTimesEachWaiterFromItsOwnStart(t *testing.T) {
	condEachWake(t, thingPoolCondConfig{maxActive: 1, maxWait: time.Minute}, func(t *testing.T, f *condFixture) {
		// A wait that is served leaves the alarm set, too early for those that follow.
		lease := f.mustBorrow()
		served := f.queue(t.Context())
		lease.Return()
		require.NoError(t, <-served)
		defer f.mustBorrow().Return()

		start := time.Now()
		var outcomes []<-chan error
		for range 5 {
			time.Sleep(time.Second)
			outcomes = append(outcomes, f.queue(t.Context()))
		}
		for i, outcome := range outcomes {
			require.ErrorIs(t, <-outcome, context.DeadlineExceeded)
			assert.Equal(t, time.Minute+time.Duration(i+1)*time.Second, time.Since(start))
		}
	})
}

func TestCondReplacesABadIdleObjectButNotABadNewOne(t *testing.T) {
	for _, failing := range []string{"activate", "validate"} {
		f := newCondFixture(t, thingPoolCondConfig{maxActive: 1})
		f.mustBorrow().Return()
		failures := 1
		f.onHook = func(hook string) error {
			if hook == failing && failures > 0 {
				failures--
				return errCondHook
			}
			return nil
		}
		lease := f.mustBorrow()
		assert.Equal(t, 2, lease.Value().ID)
		lease.Return()

		failures = 2
		_, err := f.Borrow(t.Context())
		assert.ErrorIs(t, err, errCondHook)
	}
}

func TestCondGivesTheSlotOfAFailedHookToAWaiter(t *testing.T) {
	faults := map[string]func() error{
		"error":  func() error { return errCondHook },
		"panic":  func() error { panic(errCondHook) },
		"Goexit": func() error { runtime.Goexit(); return nil },
	}
	for _, failing := range []string{"make", "activate", "validate", "passivate", "reset", "destroy"} {
		for name, fault := range faults {
			t.Run(failing+"/"+name, func(t *testing.T) {
				condEachWake(t, thingPoolCondConfig{maxActive: 1}, func(t *testing.T, f *condFixture) {
					var struck atomic.Bool
					queued := make(chan struct{})
					f.onHook = func(hook string) error {
						if hook == failing && !struck.Swap(true) {
							<-queued
							return fault()
						}
						if failing == "destroy" && hook == "passivate" && !struck.Load() {
							return errCondHook
						}
						return nil
					}
					recovered := make(chan any)
					go func() {
						defer func() { recovered <- recover() }()
						lease, _ := f.Borrow(t.Context())
						lease.Return()
					}()
					synctest.Wait()
					waiter := f.queue(t.Context())
					close(queued)
					assert.Equal(t, name == "panic", <-recovered != nil, "whether a panic reached the caller")
					assert.NoError(t, <-waiter)
				})
			})
		}
	}
}

func TestCondKeepsAgesOnlyIfAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for keepAges, want := range map[bool]time.Duration{false: 0, true: time.Hour} {
			lease := newCondFixture(t, thingPoolCondConfig{maxActive: 1, keepAges: keepAges}).mustBorrow()
			time.Sleep(time.Hour)
			lease.Return()
			assert.Equal(t, want, lease.entry.idleSince)
		}
	})
}

func TestCondSharesFewObjectsAmongManyGoroutines(t *testing.T) {
	for _, fifo := range []bool{false, true} {
		config := thingPoolCondConfig{maxActive: 5, maxWait: time.Minute, fifo: fifo}
		condEachWake(t, config, func(t *testing.T, f *condFixture) {
			var wg sync.WaitGroup
			for client := 1; client <= 40; client++ {
				wg.Go(func() {
					for range 100 {
						lease, err := f.Borrow(t.Context())
						if !assert.NoError(t, err) {
							return
						}
						lease.Value().Data += client
						runtime.Gosched()
						assert.Equal(t, client, lease.Value().Data, "another borrower's data")
						lease.Return()
					}
				})
			}
			wg.Wait()
			assert.LessOrEqual(t, f.made.Load(), int64(5))
		})
	}
}
