//go:build go1.22

package pool

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// makeCounts needs no lock, as a make need not take one.
type makeCounts struct {
	running, succeeded, failed atomic.Int64
	lastError                  atomic.Pointer[string] // the text of the last make's, if it failed
}

// errThingPoolMakeCrashed stands for the error of a make that does not return.
// Its caller or OnError is told the cause.
var errThingPoolMakeCrashed = api.Reworded(
	"ThingPool: make panicked or called runtime.Goexit",
	&api.ThingPoolHookError{Hook: "make", Err: errors.New("did not return")},
)

// makeObject fills a slot that the caller holds. If that fails or crashes, it frees the slot.
func (c *Core) makeObject(by hooks.Caller, room Room, deadline time.Duration) (o *Object, err error) {
	defer func() {
		if o == nil {
			c.freeSlot()
		}
	}()

	return c.callMake(by, room, deadline)
}

// callMake runs room, if there is one, and then the make hook. The slot stays the caller's if that fails.
func (c *Core) callMake(by hooks.Caller, room Room, deadline time.Duration) (*Object, error) {
	if room != nil {
		if err := room(by, deadline); err != nil {
			return nil, err
		}
	}

	// The make counts itself and then looks for Close, and Close does the reverse.
	// So either this sees that the pool is closed, or Shutdown waits for it.
	c.tasks.Begin()
	defer c.tasks.End()

	if c.isClosed() {
		return nil, api.ErrThingPoolClosed
	}

	o := &Object{core: c, jitter: rand.Float64()}
	c.store.Enroll(&o.entry, o)

	if err := c.runMakeHook(by, o); err != nil {
		return nil, err
	}

	if c.settings.Load().keepsAges {
		o.madeAt = c.now()
	}

	c.tasks.Begin() // Shutdown waits for the object too, until freeLocked
	c.makes.succeeded.Add(1)

	if c.budget != nil {
		c.Settle() // so that it counts the object, for the peak of all keys
	}

	return o, nil
}

// runMakeHook gives o its value, and notes how that went.
func (c *Core) runMakeHook(by hooks.Caller, o *Object) (err error) {
	c.makes.running.Add(1)
	defer func() { c.makes.noteEnd(err) }()

	err = errThingPoolMakeCrashed // unless the hook returns
	o.value, err = c.hooks.Make(by, c.settings.Load().MakeTimeout)

	return err
}

func (m *makeCounts) noteEnd(err error) {
	m.running.Add(-1)

	if err == nil {
		m.lastError.Store(nil)
		return
	}

	text := err.Error()
	m.lastError.Store(&text)
	m.failed.Add(1)
}

// explain adds, to the error of a wait that was cut short, how makes may have held it up.
func (m *makeCounts) explain(err error) error {
	if running := m.running.Load(); running > 0 {
		err = fmt.Errorf("%w; makes running: %d", err, running)
	}

	if text := m.lastError.Load(); text != nil {
		err = fmt.Errorf("%w; the last make failed with %q", err, *text)
	}

	return err
}
