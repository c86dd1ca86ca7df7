// Package rig holds what the suites share: a pool whose factory follows a script,
// the audit that ends each test, and the seeds of the randomised tests.
package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/thing"
)

// Year passes at once on the clock of a bubble.
const Year = 365 * 24 * time.Hour

// Lender is a ThingPool, or one key of a KeyedThingPool.
type Lender interface {
	Borrow(context.Context) (thing.ThingPoolLease, error)
	TryBorrow(context.Context) (thing.ThingPoolLease, error)
	Get() thing.ThingPoolLease
	Do(context.Context, func(*thing.Thing) error) error
	Add(context.Context) error
	Prepare(context.Context) error
	Evict() error
	Clear()
	Retire()
	NumActive() int
	NumIdle() int
	Stats() thing.ThingPoolStats
	Config() thing.ThingPoolConfig
	Reconfigure(func(*thing.ThingPoolConfig)) error
	Close() error
	Shutdown(context.Context) error
}

// Opener makes the pool under test.
type Opener func(thing.ThingPoolFactory, func(*thing.ThingPoolConfig)) Lender

// OpenPlain is the Opener of a plain pool.
func OpenPlain(f thing.ThingPoolFactory, edit func(*thing.ThingPoolConfig)) Lender {
	return thing.MustNewThingPool(f, edit)
}

// Rig is a pool with a factory that logs each hook call, and fails, stalls or
// panics on demand. Whatever the test, it checks that an object has one user at a
// time and none after its destroy, that no make passes MaxActive, and that at the
// end no slot, object or goroutine is lost.
type Rig struct {
	Lender
	T *testing.T

	mu        sync.Mutex
	log       []string
	LogsReset bool
	script    []*Cue
	objects   []*objectRecord // by ID-1
	live      int             // from the start of make to the end of destroy
	grows     bool            // makes may pass MaxActive
	reported  []error
	leaks     []thing.ThingPoolLeak
}

type objectRecord struct {
	lease  thing.ThingPoolLease // the latest
	inHook bool
	gone   bool // destroyed or detached
}

// Run runs test in a synctest bubble, on a new pool with all five hooks.
func Run(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *Rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, New(t, edit)) })
}

// InBothOrders is Run under LIFO and under FIFO.
func InBothOrders(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *Rig)) {
	t.Helper()
	t.Run("lifo", func(t *testing.T) { Run(t, edit, test) })
	t.Run("fifo", func(t *testing.T) {
		Run(t, func(c *thing.ThingPoolConfig) { edit(c); c.LIFO = false }, test)
	})
}

// New leaves the named hooks out of the factory. A pool without activate and
// passivate takes shorter paths.
func New(t *testing.T, edit func(*thing.ThingPoolConfig), without ...string) *Rig {
	t.Helper()
	return NewOn(t, OpenPlain, edit, without...)
}

// NewOn is New, on the pool that open makes.
func NewOn(t *testing.T, open Opener, edit func(*thing.ThingPoolConfig), without ...string) *Rig {
	t.Helper()
	r := &Rig{T: t}
	hook := func(name string) func(context.Context, *thing.Thing) error {
		if slices.Contains(without, name) {
			return nil
		}
		return func(ctx context.Context, v *thing.Thing) error { return r.runHook(ctx, name, v) }
	}
	pool := open(thing.ThingPoolFactory{
		Make:     r.runMake,
		Activate: hook("activate"), Validate: hook("validate"), Passivate: hook("passivate"), Destroy: hook("destroy"),
		OnError: func(err error) {
			r.Locked(func() { r.reported = append(r.reported, err) })
			_ = r.play(context.Background(), "OnError", 0)
		},
		OnLeak: func(leak thing.ThingPoolLeak) {
			r.Locked(func() { r.leaks = append(r.leaks, leak) })
			_ = r.play(context.Background(), "OnLeak", 0)
		},
	}, edit)
	r.Locked(func() { r.Lender = pool }) // maintenance may be the next to read it
	t.Cleanup(r.audit)
	return r
}

// Locked runs f under the rig's mutex, with which a test may guard what its hooks write.
func (r *Rig) Locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *Rig) runMake(ctx context.Context) (v *thing.Thing, err error) {
	r.Locked(func() {
		config := r.Config()
		r.live++
		if config.MaxActive >= 0 && config.WhenExhausted != thing.ThingPoolGrow && !r.grows && r.live > config.MaxActive {
			r.T.Errorf("a make brings %d objects under MaxActive %d", r.live, config.MaxActive)
		}
	})
	defer r.Locked(func() {
		if v == nil {
			r.live--
			r.log = append(r.log, "make failed")
			return
		}
		r.objects = append(r.objects, &objectRecord{})
		v.ID = len(r.objects)
		r.log = append(r.log, fmt.Sprint("make ", v.ID))
	})
	if err := r.play(ctx, "make", 0); errors.Is(err, ErrGiveNil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	made := &thing.Thing{}
	made.OnReset = func() { made.ResetError = r.runHook(context.Background(), "reset", made) }
	return made, nil
}

func (r *Rig) runHook(ctx context.Context, name string, v *thing.Thing) error {
	var object *objectRecord
	r.Locked(func() {
		object = r.objects[v.ID-1]
		r.claim(v.ID, name)
		object.inHook, object.gone = true, name == "destroy"
		if name != "reset" || r.LogsReset {
			r.log = append(r.log, fmt.Sprint(name, " ", v.ID))
		}
	})
	defer r.Locked(func() {
		object.inHook = false
		if name == "destroy" {
			r.live--
		}
	})
	return r.play(ctx, name, v.ID)
}

// claim checks that an object is free for a new user.
func (r *Rig) claim(id int, user string) {
	if o := r.objects[id-1]; o.gone || o.inHook || !o.lease.Ended() {
		r.T.Errorf("%s got object %d: gone %t, in a hook %t, on loan %t", user, id, o.gone, o.inHook, !o.lease.Ended())
	}
}

// Track records the outcome of a borrow, so that audit can end the loan.
func (r *Rig) Track(lease thing.ThingPoolLease, err error) (thing.ThingPoolLease, error) {
	if lease.Ended() != (err != nil) {
		r.T.Errorf("a borrow gave the error %v, and a lease with Ended %t", err, lease.Ended())
	} else if err == nil {
		r.Locked(func() {
			id := lease.Value().ID
			r.claim(id, "a borrower")
			r.objects[id-1].lease = lease
		})
	}
	return lease, err
}

// MustBorrow fails the test unless Borrow succeeds.
func (r *Rig) MustBorrow() thing.ThingPoolLease {
	r.T.Helper()
	lease, err := r.Track(r.Borrow(r.T.Context()))
	require.NoError(r.T, err)
	return lease
}

// BorrowMany is MustBorrow, n times.
func (r *Rig) BorrowMany(n int) []thing.ThingPoolLease {
	r.T.Helper()
	leases := make([]thing.ThingPoolLease, n)
	for i := range leases {
		leases[i] = r.MustBorrow()
	}
	return leases
}

// BorrowError gives the error of a borrow that is expected to fail.
func (r *Rig) BorrowError() error {
	_, err := r.Track(r.Borrow(r.T.Context()))
	return err
}

// TryBorrowError is BorrowError, for TryBorrow.
func (r *Rig) TryBorrowError() error {
	_, err := r.Track(r.TryBorrow(r.T.Context()))
	return err
}

// TrackedGet is Get, with a loan that the audit knows of. From then on makes may pass MaxActive.
func (r *Rig) TrackedGet() thing.ThingPoolLease {
	r.Locked(func() { r.grows = true })
	lease, _ := r.Track(r.Get(), nil)
	return lease
}

// Detach detaches an object, so that the audit expects no destroy of it.
func (r *Rig) Detach(lease thing.ThingPoolLease) *thing.Thing {
	r.Locked(func() {
		r.objects[lease.Value().ID-1].gone = true
		r.live--
	})
	return lease.Detach()
}

// Gone reports whether an object has been destroyed or detached.
func (r *Rig) Gone(id int) (gone bool) {
	r.Locked(func() { gone = r.objects[id-1].gone })
	return gone
}

// Fill adds n idle objects, and empties the log.
func (r *Rig) Fill(n int) {
	r.T.Helper()
	for range n {
		require.NoError(r.T, r.Add(r.T.Context()))
	}
	r.Calls()
}

// Set is a Reconfigure that must succeed.
func (r *Rig) Set(edit func(*thing.ThingPoolConfig)) {
	r.T.Helper()
	require.NoError(r.T, r.Reconfigure(edit))
}

// MustEvict is an Evict that must succeed.
func (r *Rig) MustEvict() {
	r.T.Helper()
	require.NoError(r.T, r.Evict())
}

// ReturnAll returns the leases in order.
func ReturnAll(leases []thing.ThingPoolLease) {
	for _, lease := range leases {
		lease.Return()
	}
}

// IDsOf gives the IDs of the objects on loan.
func IDsOf(leases []thing.ThingPoolLease) []int {
	ids := make([]int, len(leases))
	for i, lease := range leases {
		ids[i] = lease.Value().ID
	}
	return ids
}

// Pass moves the bubble's clock on, and lets all that is due happen.
func Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Calls lets every goroutine come to rest, and gives the hook calls since it was last asked.
func (r *Rig) Calls() (calls []string) {
	synctest.Wait()
	r.Locked(func() { calls, r.log = r.log, nil })
	return calls
}

// CallsOf is Calls, for one hook.
func (r *Rig) CallsOf(hook string) []string {
	return slices.DeleteFunc(r.Calls(), func(call string) bool { return !strings.HasPrefix(call, hook) })
}

// WantCalls takes a list such as "make 1, activate 1".
func (r *Rig) WantCalls(want string) {
	r.T.Helper()
	require.Equal(r.T, want, strings.Join(r.Calls(), ", "))
}

// WantCounts checks the pool's counts, once every goroutine has come to rest.
func (r *Rig) WantCounts(active, idle, waiting int) {
	r.T.Helper()
	synctest.Wait()
	s := r.Stats()
	require.Equal(r.T, []int{active, idle, waiting}, []int{s.Active, s.Idle, s.Waiting}, "active, idle, waiting")
	require.Equal(r.T, []int{active, idle}, []int{r.NumActive(), r.NumIdle()}, "NumActive, NumIdle")
}

// Reports gives what OnError has been told since it was last asked.
func (r *Rig) Reports() (errs []error) {
	synctest.Wait()
	r.Locked(func() { errs, r.reported = r.reported, nil })
	return errs
}

// WantReports matches Reports against these errors, in order.
func (r *Rig) WantReports(want ...error) {
	r.T.Helper()
	got := r.Reports()
	require.Len(r.T, got, len(want))
	for i := range want {
		require.ErrorIs(r.T, got[i], want[i])
	}
}

// LeaksSoFar gives all that OnLeak has been told.
func (r *Rig) LeaksSoFar() (leaks []thing.ThingPoolLeak) {
	r.Locked(func() { leaks = r.leaks })
	return leaks
}

// audit runs once the test's context has ended, which ends every stall and wait.
func (r *Rig) audit() {
	t := r.T
	r.Heal()
	synctest.Wait()
	r.EndLoans()
	r.auditSlots()

	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	require.NoError(t, r.Shutdown(ctx))
	r.Calls()
	Pass(time.Minute)
	assert.Empty(t, r.Calls(), "hooks after Shutdown")

	s := r.Stats()
	assert.Zero(t, r.live, "objects never destroyed")
	assert.Equal(t, []int{0, 0, 0}, []int{s.Active, s.Idle, s.Waiting}, "active, idle, waiting")
	assert.EqualValues(t, len(r.objects), s.Made, "Made")
	assert.Equal(t, s.Made, s.Destroyed+s.Detached, "Destroyed and Detached")
	assert.Equal(t, s.Destroyed, s.DestroyedBad+s.DestroyedInvalidated+s.DestroyedEvicted+
		s.DestroyedExpired+s.DestroyedSurplus+s.DestroyedCleared, "the causes of Destroyed")
}

// EndLoans returns every tracked loan, and lets all that follows happen.
func (r *Rig) EndLoans() {
	var leases []thing.ThingPoolLease
	r.Locked(func() {
		for _, object := range r.objects {
			leases = append(leases, object.lease)
		}
	})
	ReturnAll(leases)
	synctest.Wait()
}

// auditSlots checks that exactly MaxActive objects can be on loan, unless the pool is closed.
func (r *Rig) auditSlots() {
	r.Set(func(c *thing.ThingPoolConfig) {
		c.WhenExhausted, c.MakeBackoff = thing.ThingPoolFail, 0
		if c.MaxActive < 0 || c.MaxActive > 40 {
			c.MaxActive = 3
		}
	})
	r.Clear()
	synctest.Wait() // for background destroys
	var err error
	lent := -1
	for ; err == nil && lent <= r.Config().MaxActive; lent++ {
		_, err = r.Track(r.TryBorrow(context.Background()))
	}
	if !errors.Is(err, thing.ErrThingPoolClosed) {
		assert.ErrorIs(r.T, err, thing.ErrThingPoolExhausted)
		assert.Equal(r.T, r.Config().MaxActive, lent, "slots at the end")
	}
	r.EndLoans()
}
