//go:build go1.22

package pool

import (
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// destroyCounts is guarded by the mutex.
type destroyCounts struct {
	condemned int               // objects in that state, each of which still holds a slot
	ended     uint64            // objects that have been freed
	byFate    [fateCount]uint64 // the same, by why
}

// A destroyQueue holds the work of BackgroundDestroys. The mutex guards it.
type destroyQueue struct {
	waiting []queuedDestroy
	running int
}

type queuedDestroy struct {
	object *Object
	cause  error
}

// Drop has a condemned object destroyed, now or in the background, and then frees its slot.
// OnError is told of cause, if that is not nil. The caller must not hold the mutex.
func (o *Object) Drop(by hooks.Caller, cause error) {
	c := o.core
	if !c.destroysInBackground() {
		c.destroy(by, o, cause, freeSlotNow)
		return
	}

	c.lock()
	defer c.unlock() // which starts the destroy, if its turn has come

	c.destroyQueue.waiting = append(c.destroyQueue.waiting, queuedDestroy{o, cause})
}

func (c *Core) hasDestroy() bool { return c.settings.Load().existing.Has(bound.HookDestroy) }

func (c *Core) destroysInBackground() bool {
	return c.settings.Load().BackgroundDestroys > 0 && c.hasDestroy()
}

// startDestroysLocked starts queued destroys, up to a limit.
func (c *Core) startDestroysLocked(mostRunning int) {
	q := &c.destroyQueue

	// One at a time may always run, so that the queue still drains if BackgroundDestroys is turned off.
	for len(q.waiting) > 0 && (q.running == 0 || q.running < mostRunning) {
		next := takeFirst(&q.waiting)
		q.running++

		c.spawn(func() { c.destroy(c.itself(), next.object, next.cause, freeSlotAndQueue) })
	}
}

// An afterDestroy says what becomes of an object's slot once its destroy is over.
type afterDestroy int

const (
	freeSlotNow      afterDestroy = iota
	freeSlotAndQueue              // and the destroyQueue may start another
	keepSlot                      // the caller will free the object
)

// destroy runs the destroy hook on a condemned object. Then, even after a crash, it does as after says,
// and last it tells OnError of cause and of the hook's error. So except under keepSlot, OnError finds the slot free.
func (c *Core) destroy(by hooks.Caller, o *Object, cause error, after afterDestroy) {
	// These run from last to first. Each is deferred by itself, so that a crash in one does not lose the others.
	var err error
	if c.hooks.Factory.OnError != nil {
		c.tasks.Begin() // so that Shutdown waits for OnError
		defer c.tasks.End()

		defer func() { c.hooks.Report(err) }()
		defer c.hooks.Report(cause)
	}
	defer c.finishDestroy(o, after)

	err = c.callDestroy(by, o)
}

func (c *Core) finishDestroy(o *Object, after afterDestroy) {
	if after == keepSlot {
		return
	}

	c.lock()
	if after == freeSlotAndQueue {
		c.destroyQueue.running--
	}
	c.freeLocked(o)
	c.unlock()
}

func (c *Core) callDestroy(by hooks.Caller, o *Object) error {
	if !c.hasDestroy() {
		return nil
	}

	return c.hooks.Destroy(by, c.settings.Load().HookTimeout, o.value)
}

// DropAll drops condemned objects, in the caller's goroutine.
// If a destroy crashes, the rest are dropped apart, so that no stack grows with their number.
func DropAll(condemned []*Object) {
	defer func() { DropApart(condemned) }()

	for len(condemned) > 0 {
		o := condemned[0]
		condemned = condemned[1:]

		o.Drop(plainCaller(), nil)
	}
}

// DropApart drops condemned objects in turn, each in a goroutine of its own, so that a crash goes to OnError.
func DropApart(condemned []*Object) {
	for _, o := range condemned {
		done := make(chan struct{})

		o.core.spawn(func() {
			defer close(done)

			o.Drop(o.core.itself(), nil)
		})

		<-done
	}
}
