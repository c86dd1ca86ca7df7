package pool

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
)

const year = 365 * 24 * time.Hour

// lender is a ThingPool, or one key of a KeyedThingPool.
type lender interface {
	Borrow(context.Context) (ThingPoolLease, error)
	TryBorrow(context.Context) (ThingPoolLease, error)
	Get() ThingPoolLease
	Do(context.Context, func(*Thing) error) error
	Add(context.Context) error
	Prepare(context.Context) error
	Evict() error
	Clear()
	Retire()
	NumActive() int
	NumIdle() int
	Stats() ThingPoolStats
	Config() ThingPoolConfig
	Reconfigure(func(*ThingPoolConfig)) error
	Close() error
	Shutdown(context.Context) error
}

// opener makes the pool under test.
type opener func(ThingPoolFactory, func(*ThingPoolConfig)) lender

func openPlain(f ThingPoolFactory, edit func(*ThingPoolConfig)) lender {
	return MustNewThingPool(f, edit)
}

// rig is a pool with a factory that logs each hook call, and fails, stalls or
// panics on demand. Whatever the test, it checks that an object has one user at a
// time and none after its destroy, that no make passes MaxActive, and that at the
// end no slot, object or goroutine is lost.
type rig struct {
	lender
	t *testing.T

	mu        sync.Mutex
	log       []string
	logsReset bool
	script    []*cue
	objects   []*objectRecord // by ID-1
	live      int             // from the start of make to the end of destroy
	grows     bool            // makes may pass MaxActive
	reported  []error
	leaks     []ThingPoolLeak
}

type objectRecord struct {
	lease  ThingPoolLease // the latest
	inHook bool
	gone   bool // destroyed or detached
}

// withRig runs test in a synctest bubble, on a new pool with all five hooks.
func withRig(t *testing.T, edit func(*ThingPoolConfig), test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, edit)) })
}

// inBothOrders is withRig under LIFO and under FIFO.
func inBothOrders(t *testing.T, edit func(*ThingPoolConfig), test func(*testing.T, *rig)) {
	t.Helper()
	t.Run("lifo", func(t *testing.T) { withRig(t, edit, test) })
	t.Run("fifo", func(t *testing.T) {
		withRig(t, func(c *ThingPoolConfig) { edit(c); c.LIFO = false }, test)
	})
}

func defaults(*ThingPoolConfig) {}

// sized lets n objects exist, and keeps them all.
func sized(n int) func(*ThingPoolConfig) {
	return func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle = n, n }
}

// newRig leaves the named hooks out of the factory. A pool without activate and
// passivate takes shorter paths.
func newRig(t *testing.T, edit func(*ThingPoolConfig), without ...string) *rig {
	t.Helper()
	return newRigOn(t, openPlain, edit, without...)
}

func newRigOn(t *testing.T, open opener, edit func(*ThingPoolConfig), without ...string) *rig {
	t.Helper()
	r := &rig{t: t}
	hook := func(name string) func(context.Context, *Thing) error {
		if slices.Contains(without, name) {
			return nil
		}
		return func(ctx context.Context, v *Thing) error { return r.runHook(ctx, name, v) }
	}
	pool := open(ThingPoolFactory{
		Make:     r.runMake,
		Activate: hook("activate"), Validate: hook("validate"), Passivate: hook("passivate"), Destroy: hook("destroy"),
		OnError: func(err error) {
			r.locked(func() { r.reported = append(r.reported, err) })
			_ = r.play(context.Background(), "OnError", 0)
		},
		OnLeak: func(leak ThingPoolLeak) {
			r.locked(func() { r.leaks = append(r.leaks, leak) })
			_ = r.play(context.Background(), "OnLeak", 0)
		},
	}, edit)
	r.locked(func() { r.lender = pool }) // maintenance may be the next to read it
	t.Cleanup(r.audit)
	return r
}

func (r *rig) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *rig) runMake(ctx context.Context) (v *Thing, err error) {
	r.locked(func() {
		config := r.Config()
		r.live++
		if config.MaxActive >= 0 && config.WhenExhausted != ThingPoolGrow && !r.grows && r.live > config.MaxActive {
			r.t.Errorf("a make brings %d objects under MaxActive %d", r.live, config.MaxActive)
		}
	})
	defer r.locked(func() {
		if v == nil {
			r.live--
			r.log = append(r.log, "make failed")
			return
		}
		r.objects = append(r.objects, &objectRecord{})
		v.ID = len(r.objects)
		r.log = append(r.log, fmt.Sprint("make ", v.ID))
	})
	if err := r.play(ctx, "make", 0); errors.Is(err, errGiveNil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	made := &Thing{}
	made.OnReset = func() { made.ResetError = r.runHook(context.Background(), "reset", made) }
	return made, nil
}

func (r *rig) runHook(ctx context.Context, name string, v *Thing) error {
	var object *objectRecord
	r.locked(func() {
		object = r.objects[v.ID-1]
		r.claim(v.ID, name)
		object.inHook, object.gone = true, name == "destroy"
		if name != "reset" || r.logsReset {
			r.log = append(r.log, fmt.Sprint(name, " ", v.ID))
		}
	})
	defer r.locked(func() {
		object.inHook = false
		if name == "destroy" {
			r.live--
		}
	})
	return r.play(ctx, name, v.ID)
}

// claim checks that an object is free for a new user.
func (r *rig) claim(id int, user string) {
	if o := r.objects[id-1]; o.gone || o.inHook || !o.lease.Ended() {
		r.t.Errorf("%s got object %d: gone %t, in a hook %t, on loan %t", user, id, o.gone, o.inHook, !o.lease.Ended())
	}
}

// track records the outcome of a borrow, so that audit can end the loan.
func (r *rig) track(lease ThingPoolLease, err error) (ThingPoolLease, error) {
	if lease.Ended() != (err != nil) {
		r.t.Errorf("a borrow gave the error %v, and a lease with Ended %t", err, lease.Ended())
	} else if err == nil {
		r.locked(func() {
			id := lease.Value().ID
			r.claim(id, "a borrower")
			r.objects[id-1].lease = lease
		})
	}
	return lease, err
}

func (r *rig) borrow() ThingPoolLease {
	r.t.Helper()
	lease, err := r.track(r.Borrow(r.t.Context()))
	require.NoError(r.t, err)
	return lease
}

func (r *rig) borrowMany(n int) []ThingPoolLease {
	r.t.Helper()
	leases := make([]ThingPoolLease, n)
	for i := range leases {
		leases[i] = r.borrow()
	}
	return leases
}

// borrowError gives the error of a borrow that is expected to fail.
func (r *rig) borrowError() error {
	_, err := r.track(r.Borrow(r.t.Context()))
	return err
}

func (r *rig) tryBorrowError() error {
	_, err := r.track(r.TryBorrow(r.t.Context()))
	return err
}

func (r *rig) get() ThingPoolLease {
	r.locked(func() { r.grows = true })
	lease, _ := r.track(r.Get(), nil)
	return lease
}

func (r *rig) detach(lease ThingPoolLease) *Thing {
	r.locked(func() {
		r.objects[lease.Value().ID-1].gone = true
		r.live--
	})
	return lease.Detach()
}

// fill adds n idle objects, and empties the log.
func (r *rig) fill(n int) {
	r.t.Helper()
	for range n {
		require.NoError(r.t, r.Add(r.t.Context()))
	}
	r.calls()
}

func (r *rig) set(edit func(*ThingPoolConfig)) {
	r.t.Helper()
	require.NoError(r.t, r.Reconfigure(edit))
}

func returnAll(leases []ThingPoolLease) {
	for _, lease := range leases {
		lease.Return()
	}
}

func idsOf(leases []ThingPoolLease) []int {
	ids := make([]int, len(leases))
	for i, lease := range leases {
		ids[i] = lease.Value().ID
	}
	return ids
}

// pass moves the bubble's clock on, and lets all that is due happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// calls lets every goroutine come to rest, and gives the hook calls since it was last asked.
func (r *rig) calls() (calls []string) {
	synctest.Wait()
	r.locked(func() { calls, r.log = r.log, nil })
	return calls
}

// callsOf is calls, for one hook.
func (r *rig) callsOf(hook string) []string {
	return slices.DeleteFunc(r.calls(), func(call string) bool { return !strings.HasPrefix(call, hook) })
}

// wantCalls takes a list such as "make 1, activate 1".
func (r *rig) wantCalls(want string) {
	r.t.Helper()
	require.Equal(r.t, want, strings.Join(r.calls(), ", "))
}

func (r *rig) wantCounts(active, idle, waiting int) {
	r.t.Helper()
	synctest.Wait()
	s := r.Stats()
	require.Equal(r.t, []int{active, idle, waiting}, []int{s.Active, s.Idle, s.Waiting}, "active, idle, waiting")
	require.Equal(r.t, []int{active, idle}, []int{r.NumActive(), r.NumIdle()}, "NumActive, NumIdle")
}

// reports gives what OnError has been told since it was last asked.
func (r *rig) reports() (errs []error) {
	synctest.Wait()
	r.locked(func() { errs, r.reported = r.reported, nil })
	return errs
}

func (r *rig) wantReports(want ...error) {
	r.t.Helper()
	got := r.reports()
	require.Len(r.t, got, len(want))
	for i := range want {
		require.ErrorIs(r.t, got[i], want[i])
	}
}

func (r *rig) leaksSoFar() (leaks []ThingPoolLeak) {
	r.locked(func() { leaks = r.leaks })
	return leaks
}

// audit runs once the test's context has ended, which ends every stall and wait.
func (r *rig) audit() {
	t := r.t
	r.heal()
	synctest.Wait()
	r.endLoans()
	r.auditSlots()

	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	require.NoError(t, r.Shutdown(ctx))
	r.calls()
	pass(time.Minute)
	assert.Empty(t, r.calls(), "hooks after Shutdown")

	s := r.Stats()
	assert.Zero(t, r.live, "objects never destroyed")
	assert.Equal(t, []int{0, 0, 0}, []int{s.Active, s.Idle, s.Waiting}, "active, idle, waiting")
	assert.EqualValues(t, len(r.objects), s.Made, "Made")
	assert.Equal(t, s.Made, s.Destroyed+s.Detached, "Destroyed and Detached")
	assert.Equal(t, s.Destroyed, s.DestroyedBad+s.DestroyedInvalidated+s.DestroyedEvicted+
		s.DestroyedExpired+s.DestroyedSurplus+s.DestroyedCleared, "the causes of Destroyed")
}

func (r *rig) endLoans() {
	var leases []ThingPoolLease
	r.locked(func() {
		for _, object := range r.objects {
			leases = append(leases, object.lease)
		}
	})
	returnAll(leases)
	synctest.Wait()
}

// auditSlots checks that exactly MaxActive objects can be on loan, unless the pool is closed.
func (r *rig) auditSlots() {
	r.set(func(c *ThingPoolConfig) {
		c.WhenExhausted = ThingPoolFail
		if c.MaxActive < 0 || c.MaxActive > 40 {
			c.MaxActive = 3
		}
	})
	r.Clear()
	synctest.Wait() // for background destroys
	var err error
	lent := -1
	for ; err == nil && lent <= r.Config().MaxActive; lent++ {
		_, err = r.track(r.TryBorrow(context.Background()))
	}
	if !errors.Is(err, ErrThingPoolClosed) {
		assert.ErrorIs(r.t, err, ErrThingPoolExhausted)
		assert.Equal(r.t, r.Config().MaxActive, lent, "slots at the end")
	}
	r.endLoans()
}
