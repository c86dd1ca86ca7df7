//go:build go1.22

package pool

import (
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// A request is the pool's record of a waiter. While it is queued, the mutex guards it. Whoever removes it from the
// queue fills in the answer and sends once on woken, and then it is its borrower's again.
type request struct {
	// A hand-over reads these and the start of the waiter, which are one line of the processor's cache.
	woken      chan struct{}
	done       <-chan struct{} // of the borrower's context
	nextServed *request        // see Group.served
	waiter     waiters.Waiter

	// The answer.
	grant    grant
	report   waitReport
	err      error
	cutShort bool // by MaxWait if there is an error, or else by the borrower's context

	action api.ThingPoolAction

	_ [32]byte // with 64-bit words, it then fills three lines of the processor's cache and shares none
}

// requestOf returns the request that a waiter of the queue stands for.
func requestOf(w *waiters.Waiter) *request { return w.Owner.(*request) }

// contextHasEnded runs none of the user's code, so it is safe under the mutex, or with a grant in hand.
func (r *request) contextHasEnded() bool {
	if r.done == nil {
		return false
	}

	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// A waitReport is how long a borrower has waited, and how things stood when its last wait ended.
type waitReport struct {
	waited          time.Duration
	active, waiting int32 // waiting includes the borrower itself
}

func (r waitReport) hasWaited() bool { return r.waiting > 0 }

// addTo adds the report to the error of a borrow, if that has waited.
func (r waitReport) addTo(err error) error {
	if !r.hasWaited() {
		return err
	}

	return fmt.Errorf("%w (waited %v; %d active, %d waiting)", err, r.waited, r.active, r.waiting)
}

// ask gets b a grant under the mutex, at once or after a wait.
func (b *borrower) ask() (grant, error) {
	// These come before the mutex, which others wait for. The context is the user's code, too.
	done := b.ctx.Done()
	now := b.core.now()
	b.noteTime(now)
	action := b.action()
	isOutOfTime := b.keepsTurn && now >= b.deadline()

	b.core = b.core.LockCurrent()
	c := b.core

	if b.destroyed != nil {
		c.freeLocked(b.destroyed)
		b.destroyed = nil
	}

	g, mustWait, err := b.claimLocked(action, isOutOfTime)
	if !mustWait {
		c.unlock()
		return g, err
	}

	r := b.enqueueLocked(action, done, now)

	// One that is out of time has not looked for an idle object, and must not wait. It queues only so that it may
	// have a slot, or start a background make, and it leaves the queue before the mutex is released.
	if isOutOfTime {
		c.ServeLocked()
		c.timeOutLocked(r)
	}
	c.unlock()

	return b.await(r)
}

// enqueueLocked makes b a waiter.
func (b *borrower) enqueueLocked(action api.ThingPoolAction, done <-chan struct{}, now time.Duration) *request {
	c := b.core

	r := c.group.newRequest()
	r.action = action
	r.done = done
	r.waiter.Deadline = b.deadline()
	r.waiter.IsRepeat = b.waits.hasWaited()

	if b.keepsTurn {
		r.waiter.Arrival = b.arrival
		c.waiters.Resume(&r.waiter, now)
	} else {
		b.arrival = c.group.nextArrivalLocked()
		r.waiter.Arrival = b.arrival
		c.waiters.Append(&r.waiter, now)
	}

	// The alarm is left alone when a waiter is served, so most waits find it set early enough, and cost no timer.
	if r.waiter.Deadline < c.waitAlarm.Due() {
		c.tasks.Set(&c.waitAlarm, r.waiter.Deadline)
	}

	return r
}

func (g *Group) nextArrivalLocked() uint64 {
	g.arrivals++
	return g.arrivals
}

func (g *Group) newRequest() *request {
	if r, ok := g.spareRequests.Get().(*request); ok {
		return r
	}

	r := &request{woken: make(chan struct{}, 1)}
	r.waiter.Owner = r

	return r
}

// recycle keeps r for another wait. It lets go of all that r refers to.
func (g *Group) recycle(r *request) {
	r.done = nil
	r.nextServed = nil
	r.grant = grant{}
	r.err = nil
	r.cutShort = false

	g.spareRequests.Put(r)
}

// await blocks until r is answered, and returns the answer.
func (b *borrower) await(r *request) (grant, error) {
	c := b.core
	c.blockUntilAnswered(r)

	g, err, cutShort := r.grant, r.err, r.cutShort

	// A grant can come just as the context ends. Hooks that ran with that context would fail, and spoil the object.
	// A loan runs none, and a room must be run in any case.
	needsHooks := !cutShort && err == nil && !g.isLoan && g.room == nil
	cameTooLate := needsHooks && r.contextHasEnded()

	b.waits.waited += r.report.waited
	b.waits.active = r.report.active
	b.waits.waiting = r.report.waiting
	c.group.recycle(r)

	switch {
	case cameTooLate:
		c.passOn(g)
		return grant{}, b.ctx.Err()
	case cutShort && err == nil:
		return grant{}, c.makes.explain(b.ctx.Err())
	case cutShort:
		return grant{}, c.makes.explain(err)
	default:
		return g, err
	}
}

// blockUntilAnswered returns once r has left the queue, and is its borrower's again.
func (c *Core) blockUntilAnswered(r *request) {
	if r.done == nil { // a plain receive is much quicker than a select
		<-r.woken
		return
	}

	select {
	case <-r.woken:
	case <-r.done:
		// The mutex decides whether this or a grant comes first. Either way there is one answer, and one send.
		c.Lock()
		c.cutShortLocked(r, nil)
		c.unlock()

		<-r.woken
	}
}

// passOn gives up an object or a slot that came too late, so that the next waiter gets it.
func (c *Core) passOn(g grant) {
	c.Lock()
	c.waiters.CountTimeout()
	c.unlock()

	if g.object != nil {
		c.place(plainCaller(), g.object)
	} else {
		c.freeSlot()
	}
}
