package rig

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/thing"
)

// Errors for an Act to give.
var (
	ErrScripted = errors.New("the script failed this hook")
	ErrGiveNil  = errors.New("has the rig's make give nil and no error")
)

// Act is what a hook does in place of succeeding at once. For make, id is 0.
type Act func(ctx context.Context, id int) error

// Cue gives an act to the calls of a hook or callback.
type Cue struct {
	Hook  string
	times int // how many calls are left; negative: all
	Act   Act
}

// Times gives an act to the next n calls of a hook that no earlier cue takes.
func (r *Rig) Times(n int, hook string, a Act) {
	r.Locked(func() { r.script = append(r.script, &Cue{hook, n, a}) })
}

// Once is Times, for one call.
func (r *Rig) Once(hook string, a Act) { r.Times(1, hook, a) }

// Always is Times, for every call until Heal.
func (r *Rig) Always(hook string, a Act) { r.Times(-1, hook, a) }

// Heal has every later hook call succeed.
func (r *Rig) Heal() { r.Locked(func() { r.script = nil }) }

// play runs the first cue that is left for a hook.
func (r *Rig) play(ctx context.Context, hook string, id int) error {
	a := Succeeds
	r.Locked(func() {
		if i := slices.IndexFunc(r.script, func(c *Cue) bool { return c.Hook == hook && c.times != 0 }); i >= 0 {
			r.script[i].times--
			a = r.script[i].Act
		}
	})
	return a(ctx, id)
}

// Succeeds is what a hook does without a cue.
func Succeeds(context.Context, int) error { return nil }

// Fails gives ErrScripted.
func Fails(context.Context, int) error { return ErrScripted }

// Panics panics with ErrScripted.
func Panics(context.Context, int) error { panic(ErrScripted) }

// Exits ends the hook's goroutine, as t.FailNow would.
func Exits(context.Context, int) error { runtime.Goexit(); return nil }

// Gives fails with err.
func Gives(err error) Act { return func(context.Context, int) error { return err } }

// Does calls f, and succeeds.
func Does(f func()) Act { return func(context.Context, int) error { f(); return nil } }

// AwaitsContext stalls until the hook's context ends, and gives its error.
func AwaitsContext(ctx context.Context, _ int) error {
	<-ctx.Done()
	return ctx.Err()
}

// Takes succeeds after a time, whatever the hook's context.
func (r *Rig) Takes(d time.Duration) Act {
	return Does(func() {
		select {
		case <-time.After(d):
		case <-r.T.Context().Done():
		}
	})
}

// Stall holds up the next call of a hook. Resume gives it its outcome, and lets all that follows happen.
func (r *Rig) Stall(hook string) (resume func(error)) {
	outcome := make(chan error, 1)
	r.Once(hook, func(context.Context, int) error {
		select {
		case err := <-outcome:
			return err
		case <-r.T.Context().Done():
			return nil
		}
	})
	return func(err error) {
		r.T.Helper()
		outcome <- err
		synctest.Wait()
		require.Empty(r.T, outcome, "no call of %s was stalled", hook)
	}
}

// Pending is a call of the pool in a goroutine of its own.
type Pending struct {
	r        *Rig
	Cancel   context.CancelFunc
	done     chan struct{}
	Lease    thing.ThingPoolLease
	Err      error
	Took     time.Duration
	Returned bool // false after a panic or Goexit
	Panicked any
}

// Launch starts a call and does not wait for it to come to rest.
func (r *Rig) Launch(call func(context.Context, *Pending)) *Pending {
	ctx, cancel := context.WithCancel(r.T.Context())
	c := &Pending{r: r, Cancel: cancel, done: make(chan struct{})}
	go func() {
		start := time.Now()
		defer close(c.done)
		defer func() { c.Panicked, c.Took = recover(), time.Since(start) }()
		call(ctx, c)
		c.Returned = true
	}()
	return c
}

// Start runs a call until it ends or blocks.
func (r *Rig) Start(call func(context.Context) error) *Pending {
	defer synctest.Wait()
	return r.Launch(func(ctx context.Context, c *Pending) { c.Err = call(ctx) })
}

// Spawn is Start, for a call that has no context and no error.
func (r *Rig) Spawn(call func()) *Pending {
	return r.Start(func(context.Context) error { call(); return nil })
}

// Ask runs a Borrow until it ends or blocks.
func (r *Rig) Ask() *Pending {
	defer synctest.Wait()
	return r.Launch(func(ctx context.Context, c *Pending) { c.Lease, c.Err = r.Track(r.Borrow(ctx)) })
}

// AskWithin is Ask, with a context that has a deadline.
func (r *Rig) AskWithin(d time.Duration) *Pending {
	defer synctest.Wait()

	return r.Launch(func(ctx context.Context, c *Pending) {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()

		c.Lease, c.Err = r.Track(r.Borrow(ctx))
	})
}

// Queue starts n borrows that must wait, one after another.
func (r *Rig) Queue(n int) []*Pending {
	r.T.Helper()
	waiters := make([]*Pending, n)
	for i := range waiters {
		waiters[i] = r.Ask()
		waiters[i].WantBlocked()
	}
	return waiters
}

// Ended reports whether the call is over, once every goroutine has come to rest.
func (c *Pending) Ended() bool {
	synctest.Wait()
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// WantBlocked fails the test if the call is over.
func (c *Pending) WantBlocked() {
	c.r.T.Helper()
	if c.Ended() {
		require.FailNow(c.r.T, "the call has ended", "error %v, panic %v", c.Err, c.Panicked)
	}
}

// WantError takes nil for a call that has succeeded.
func (c *Pending) WantError(want error) {
	c.r.T.Helper()
	require.True(c.r.T, c.Ended(), "the call is still blocked")
	require.True(c.r.T, c.Returned, "the call did not return: panic %v", c.Panicked)
	require.ErrorIs(c.r.T, c.Err, want)
}

// WantObject checks that a borrow got this object, and gives its lease.
func (c *Pending) WantObject(id int) thing.ThingPoolLease {
	c.r.T.Helper()
	c.WantError(nil)
	require.Equal(c.r.T, id, c.Lease.Value().ID, "the object lent")
	return c.Lease
}

// RefusedAfter fails a make, as a server that is down does.
func RefusedAfter(r *Rig, d time.Duration, text string) Act {
	return func(ctx context.Context, id int) error {
		_ = r.Takes(d)(ctx, id)
		return errors.New(text)
	}
}

// Interjector is a context that runs a function the first time that it is asked
// for its channel, which a borrow must do before it waits.
type Interjector struct {
	context.Context
	Interject func()
}

// Done calls Interject before it gives the channel.
func (c Interjector) Done() <-chan struct{} {
	c.Interject()
	return c.Context.Done()
}

// ShutdownWithin starts a Shutdown that has a deadline.
func (r *Rig) ShutdownWithin(d time.Duration) *Pending {
	return r.Start(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()
		return r.Shutdown(ctx)
	})
}
