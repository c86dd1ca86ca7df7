package pool

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	errScripted = errors.New("the script failed this hook")
	errGiveNil  = errors.New("has the rig's make give nil and no error")
)

// act is what a hook does in place of succeeding at once. For make, id is 0.
type act func(ctx context.Context, id int) error

// cue gives an act to the calls of a hook or callback.
type cue struct {
	hook  string
	times int // how many calls are left; negative: all
	act   act
}

func (r *rig) times(n int, hook string, a act) {
	r.locked(func() { r.script = append(r.script, &cue{hook, n, a}) })
}

func (r *rig) once(hook string, a act)   { r.times(1, hook, a) }
func (r *rig) always(hook string, a act) { r.times(-1, hook, a) }

// heal has every later hook call succeed.
func (r *rig) heal() { r.locked(func() { r.script = nil }) }

// play runs the first cue that is left for a hook.
func (r *rig) play(ctx context.Context, hook string, id int) error {
	a := succeeds
	r.locked(func() {
		if i := slices.IndexFunc(r.script, func(c *cue) bool { return c.hook == hook && c.times != 0 }); i >= 0 {
			r.script[i].times--
			a = r.script[i].act
		}
	})
	return a(ctx, id)
}

func succeeds(context.Context, int) error { return nil }
func fails(context.Context, int) error    { return errScripted }
func panics(context.Context, int) error   { panic(errScripted) }
func exits(context.Context, int) error    { runtime.Goexit(); return nil }

func gives(err error) act { return func(context.Context, int) error { return err } }

func does(f func()) act { return func(context.Context, int) error { f(); return nil } }

// awaitsContext stalls until the hook's context ends, and gives its error.
func awaitsContext(ctx context.Context, _ int) error {
	<-ctx.Done()
	return ctx.Err()
}

// takes succeeds after a time, whatever the hook's context.
func (r *rig) takes(d time.Duration) act {
	return does(func() {
		select {
		case <-time.After(d):
		case <-r.t.Context().Done():
		}
	})
}

// stall holds up the next call of a hook. Resume gives it its outcome, and lets all that follows happen.
func (r *rig) stall(hook string) (resume func(error)) {
	outcome := make(chan error, 1)
	r.once(hook, func(context.Context, int) error {
		select {
		case err := <-outcome:
			return err
		case <-r.t.Context().Done():
			return nil
		}
	})
	return func(err error) {
		r.t.Helper()
		outcome <- err
		synctest.Wait()
		require.Empty(r.t, outcome, "no call of %s was stalled", hook)
	}
}

// pending is a call of the pool in a goroutine of its own.
type pending struct {
	r        *rig
	cancel   context.CancelFunc
	done     chan struct{}
	lease    ThingPoolLease
	err      error
	took     time.Duration
	returned bool // false after a panic or Goexit
	panicked any
}

// launch starts a call and does not wait for it to come to rest.
func (r *rig) launch(call func(context.Context, *pending)) *pending {
	ctx, cancel := context.WithCancel(r.t.Context())
	c := &pending{r: r, cancel: cancel, done: make(chan struct{})}
	go func() {
		start := time.Now()
		defer close(c.done)
		defer func() { c.panicked, c.took = recover(), time.Since(start) }()
		call(ctx, c)
		c.returned = true
	}()
	return c
}

// start runs a call until it ends or blocks.
func (r *rig) start(call func(context.Context) error) *pending {
	defer synctest.Wait()
	return r.launch(func(ctx context.Context, c *pending) { c.err = call(ctx) })
}

// spawn is start, for a call that has no context and no error.
func (r *rig) spawn(call func()) *pending {
	return r.start(func(context.Context) error { call(); return nil })
}

// ask runs a Borrow until it ends or blocks.
func (r *rig) ask() *pending {
	defer synctest.Wait()
	return r.launch(func(ctx context.Context, c *pending) { c.lease, c.err = r.track(r.Borrow(ctx)) })
}

// queue starts n borrows that must wait, one after another.
func (r *rig) queue(n int) []*pending {
	r.t.Helper()
	waiters := make([]*pending, n)
	for i := range waiters {
		waiters[i] = r.ask()
		waiters[i].wantBlocked()
	}
	return waiters
}

func (c *pending) ended() bool {
	synctest.Wait()
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *pending) wantBlocked() {
	c.r.t.Helper()
	if c.ended() {
		require.FailNow(c.r.t, "the call has ended", "error %v, panic %v", c.err, c.panicked)
	}
}

// wantError takes nil for a call that has succeeded.
func (c *pending) wantError(want error) {
	c.r.t.Helper()
	require.True(c.r.t, c.ended(), "the call is still blocked")
	require.True(c.r.t, c.returned, "the call did not return: panic %v", c.panicked)
	require.ErrorIs(c.r.t, c.err, want)
}

func (c *pending) wantObject(id int) ThingPoolLease {
	c.r.t.Helper()
	c.wantError(nil)
	require.Equal(c.r.t, id, c.lease.Value().ID, "the object lent")
	return c.lease
}
