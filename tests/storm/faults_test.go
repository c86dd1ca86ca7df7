package storm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

var errHook = errors.New("a fault of the storm")

// A hookPanic tells a hook's panic from that of Get, which has an error to give.
type hookPanic struct{ error }

func (p hookPanic) Unwrap() error { return p.error }

func (s *storm) strikes(d rig.Dice, every int) bool {
	return every > 0 && !s.isCalm.Load() && d.OneIn(every)
}

// misbehave is the body of every hook. It may be slow, call the pool, and fail in any way.
func (k *key) misbehave(ctx context.Context, hook string, d rig.Dice) error {
	k.checkNotOver(hook)
	defer k.excuseBorrower(ctx, hook, k.now())

	if k.strikes(d, k.slowEvery) {
		var done <-chan struct{}
		if heedsContext := d.OneIn(2); heedsContext {
			done = ctx.Done()
		}

		select {
		case <-time.After(delay(d)):
		case <-done:
			return ctx.Err()
		}
	}

	if k.strikes(d, k.slowEvery) {
		runtime.Gosched()
	}

	if k.strikes(d, k.reenterEvery) && k.isReentered.CompareAndSwap(false, true) {
		k.anyKey(d).operate(d, asHook)
		k.isReentered.Store(false)
	}

	if k.strikes(d, k.failEvery) {
		return fail(d)
	}

	return nil
}

// neverAnswer is a make that only its context ends.
func (s *storm) neverAnswer(ctx context.Context) error {
	began := s.now()

	select {
	case <-ctx.Done():
	case <-time.After(patience / 2):
	}

	if _, latest := s.makeMayLastUntil(callOf(ctx), began); s.now() > latest {
		s.t.Errorf("a make that began at %v should have been ended at %v, and ran until %v", began, latest, s.now())
	}

	return errors.Join(errHook, ctx.Err())
}

// delay is never 0. In a bubble, timers that are due when they are set can
// crash the race detector: https://go.dev/issue/78156.
func delay(d rig.Dice) time.Duration { return time.Duration(1+d(4)) * tick }

func fail(d rig.Dice) error {
	switch d(6) {
	case 0:
		panic(hookPanic{errHook})
	case 1:
		runtime.Goexit()
	case 2:
		return fmt.Errorf("%w: %w", errHook, thing.ErrThingPoolDiscard)
	}

	return errHook
}

// isCausedByStorm reports whether err comes from a hook or a context. The pool's own panics do not.
func isCausedByStorm(err error) bool {
	if errors.Is(err, errHook) || isOfContext(err) {
		return true
	}

	text := err.Error()
	isGoexit := strings.Contains(text, "Goexit") && !strings.Contains(text, "runtime error")

	return isGoexit || strings.Contains(text, "nil object")
}

func isOfContext(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// apart runs f in a goroutine of its own, which a hook's panic or Goexit may end.
func (s *storm) apart(f func()) {
	done := make(chan struct{})

	go func() {
		defer close(done)
		defer func() {
			cause := recover()
			if _, isOfHook := cause.(hookPanic); cause != nil && !isOfHook {
				s.t.Errorf("a panic that no hook caused: %v", cause)
			}
		}()

		f()
	}()

	<-done
}
