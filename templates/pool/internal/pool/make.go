//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// makeCounts needs no lock, as a make need not take one.
type makeCounts struct {
	begun, succeeded, failed atomic.Int64
	nanoseconds              atomic.Int64                // that the ended ones took
	lastFailure              atomic.Pointer[makeFailure] // whoever changes it must then have the core settled
}

// running returns the number of makes that have begun and not ended. One that ends meanwhile may be counted.
func (m *makeCounts) running() int {
	ended := m.succeeded.Load() + m.failed.Load()

	return int(m.begun.Load() - ended)
}

// errThingPoolCrashed stands for the error of a hook that does not return, and its text for that of a make.
// Its caller or OnError is told the cause.
var errThingPoolCrashed = api.Reworded(
	"ThingPool: make panicked or called runtime.Goexit",
	&api.ThingPoolHookError{Hook: "make", Err: errors.New("did not return")},
)

// makeObject fills a slot that the caller holds. If that fails or crashes, it frees the slot.
func (c *Core) makeObject(by hooks.Caller, s *settings) (o *Object, err error) {
	defer func() {
		if o == nil {
			c.freeSlot()
		}
	}()

	return c.callMake(by, s)
}

// callMake runs the make hook. The slot stays the caller's if that fails.
func (c *Core) callMake(by hooks.Caller, s *settings) (_ *Object, err error) {
	// The make counts itself and then looks for Close, and Close does the reverse.
	// So either this sees that the pool is closed, or Shutdown waits for it. The task then passes to the object.
	c.tasks.Begin()
	if c.isClosed() {
		c.tasks.End()
		return nil, api.ErrThingPoolClosed
	}

	o := c.newObject()
	c.makes.begun.Add(1)
	began := c.now()

	err = errThingPoolCrashed // unless the hook returns
	defer func() {
		if err != nil {
			c.noteFailedMake(by, err, began)
		}
	}()

	if o.value, err = c.hooks.Make(by, s.makeLimit()); err != nil {
		return nil, err
	}
	c.noteMade(o, began)

	return o, nil
}

func (c *Core) noteMade(o *Object, began time.Duration) {
	o.madeAt = c.now()
	o.seenAt = o.madeAt

	c.group.recentMake.note(o.madeAt - began)
	c.makes.addTime(o.madeAt - began)
	c.makes.succeeded.Add(1)

	// This comes after the count. A make that fails meanwhile then either sees that this one is over, or is seen here.
	endsFailures := c.makes.lastFailure.Load() != nil && c.makes.lastFailure.Swap(nil) != nil

	// Either can let another make begin.
	if endsFailures || c.keyed != nil {
		c.Settle()
	}
}

func (c *Core) noteFailedMake(by hooks.Caller, err error, began time.Duration) {
	defer c.tasks.End() // even if a method of err crashes

	ended := c.now()
	c.makes.addTime(ended - began)
	c.makes.failed.Add(1)

	if errors.Is(by.Context.Err(), context.Canceled) {
		if callerGaveUp := !by.InBackground; callerGaveUp { // which says nothing of the next make
			return
		}

		// The pool has ended it. Other borrowers must not take that for the end of their own contexts.
		err = hooks.Labelled(bound.HookMake, nil, context.DeadlineExceeded)
	}

	previous := c.makes.lastFailure.Load()
	c.makes.lastFailure.Store(newMakeFailure(err, previous, c.settings.Load(), began, ended))
}

// addTime adds to the total, which stops where it would overflow.
func (m *makeCounts) addTime(length time.Duration) {
	for {
		old := m.nanoseconds.Load()
		if m.nanoseconds.CompareAndSwap(old, int64(tasks.Later(time.Duration(old), length))) {
			return
		}
	}
}

// makingLocked returns the number of slots that have been taken for a make, and hold no object yet.
func (c *Core) makingLocked() int { return c.slots.Taken() - c.existingLocked() }

// explain adds, to the error of a wait that was cut short, how makes may have held it up.
func (m *makeCounts) explain(err error) error {
	if running := m.running(); running > 0 {
		err = fmt.Errorf("%w; makes running: %d", err, running)
	}

	if f := m.lastFailure.Load(); f != nil {
		err = fmt.Errorf("%w; the last make failed with %q", err, f.text)
	}

	return err
}
