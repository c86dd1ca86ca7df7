//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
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
	grant           grant
	waited, endedAt time.Duration
	move            *slotMove // of a slot that is for this waiter alone. Only the mutex's holder ever touches it

	// A hand-over that begins a loan needs none of the rest, unless the context has a deadline.
	// With 64-bit words, a request fills three lines of the processor's cache and shares none.
	action               api.ThingPoolAction
	endsAt               time.Duration // the deadline of the borrower's context
	err                  error
	census               census
	cutShort             bool // by MaxWait if there is an error, or else by the borrower's context
	class                loanClass
	isOutOfTime, mayWait bool // as of its borrower
}

// requestOf returns the request that a waiter of the queue stands for.
func requestOf(w *waiters.Waiter) *request { return w.Owner.(*request) }

// applicant describes r as one whose turn at a slot has come.
func (r *request) applicant() applicant {
	return applicant{action: r.action, arrival: r.waiter.Arrival, isQueued: true, sparesIdle: r.isOutOfTime}
}

// waitFor has the slot that is moving go to r, if r is still queued then.
func (r *request) waitFor(move *slotMove) {
	r.move = move
	move.request = r
}

// ask gets b a grant or an error under the mutex, or else queues it. The caller must then await the request.
//
// It does not wait itself, as each call that a goroutine sleeps in costs it a wrong guess of the processor's on waking.
func (b *borrower) ask() (g grant, queued *request, err error) {
	// These come before the mutex, which others wait for.
	b.readContext()
	now := b.core.now()
	b.noteTime(now)
	action := b.action()
	isOutOfTime := b.keepsTurn && now >= b.deadline()

	if tasks.IsForeign(now) && b.core.keyed != nil && b.destroyed == nil {
		b.makeRoom(action)
	}

	b.core = b.core.lockCurrent()
	c := b.core

	if b.destroyed != nil {
		c.freeLocked(b.destroyed)
		b.destroyed = nil
	}

	g, mustWait, err := b.lookLocked(action, isOutOfTime)
	if !mustWait {
		c.unlock()
		return g, nil, err
	}

	r := b.enqueueLocked(action, now)
	r.isOutOfTime = isOutOfTime

	// One that is out of time has not looked for an idle object, and must not wait. It queues only so that it may
	// have a slot, or start a background make, and it leaves the queue before the mutex is released.
	if isOutOfTime {
		c.serveLocked()
		c.timeOutLocked(r)
	}
	c.unlock()

	return grant{}, r, nil
}

// makeRoom destroys the idle object of another key whose slot b would take, so that b need not queue for it.
// It is for a foreign bubble, as any goroutine of the pool's may touch a waiter's channels.
func (b *borrower) makeRoom(action api.ThingPoolAction) {
	c := b.core.lockCurrent()
	victim := c.keyed.condemnForRoom(action)
	c.unlock()

	if victim != nil {
		giver := victim.core
		giver.shield(func() { giver.destroy(giver.itself(), victim, nil, freeSlotNow) })
	}
}

// enqueueLocked makes b a waiter.
func (b *borrower) enqueueLocked(action api.ThingPoolAction, now time.Duration) *request {
	c := b.core

	r := b.newRequest(now)
	r.action = action
	r.mayWait = b.mayWait(action)
	r.done = b.done
	r.endsAt = b.endsAt
	r.class = classOf(b.startedAt, b.endsAt)
	r.waiter.Deadline = b.deadline()
	r.waiter.IsRepeat = b.waits.hasWaited

	if b.keepsTurn {
		r.waiter.Arrival = b.arrival
		c.waiters.Resume(&r.waiter, now)
	} else {
		b.arrival = c.group.nextArrivalLocked()
		r.waiter.Arrival = b.arrival
		c.waiters.Append(&r.waiter, now)
	}

	if b.move != nil {
		r.waitFor(b.move)
		b.move = nil
	}

	if action == api.ThingPoolGrow && c.settings.Load().MakeBackoff > 0 {
		c.mayHaveGrowers = true
	}

	c.wakeByLocked(r.waiter.Deadline)

	return r
}

func (g *Group) nextArrivalLocked() uint64 {
	g.arrivals++
	return g.arrivals
}

// newRequest returns a request for a wait that begins now. In a foreign bubble, it has a channel of that bubble's.
func (b *borrower) newRequest(now time.Duration) *request {
	g := b.core.group

	if !tasks.IsForeign(now) {
		if r, ok := g.spareRequests.Get().(*request); ok {
			return r
		}
	}

	r := &request{woken: make(chan struct{}, 1)}
	r.waiter.Owner = r
	b.hasForeignRequest = g.Tasks.InForeignBubble()

	return r
}

// recycle keeps r, which holds no error, for another wait. It lets go of all that r refers to.
func (b *borrower) recycle(r *request) {
	if b.hasForeignRequest {
		return
	}

	r.done = nil
	r.nextServed = nil
	r.grant = grant{}

	b.core.group.spareRequests.Put(r)
}

// await blocks until r is answered, and returns the answer.
func (b *borrower) await(r *request) (grant, error) {
	c := b.core

	if r.done == nil { // a plain receive is much quicker than a select
		<-r.woken
	} else {
		c.blockUntilAnsweredOrDone(r)
	}

	b.waits.hasWaited = true
	b.waits.waited += r.waited
	b.waits.endedAt = r.endedAt

	g := r.grant
	if g.isLoan {
		b.recycle(r)
		return g, nil
	}

	err, cutShort := r.err, r.cutShort
	b.waits.census = r.census

	r.err = nil
	r.cutShort = false
	b.recycle(r)

	// A grant can come just as the context ends. Hooks that ran with that context would fail, and spoil the object.
	cameTooLate := !cutShort && err == nil && isDone(b.done)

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

// blockUntilAnsweredOrDone returns once r has left the queue, and is its borrower's again.
func (c *Core) blockUntilAnsweredOrDone(r *request) {
	select {
	case <-r.woken:
	case <-r.done:
		// The mutex decides whether this or a grant comes first. Either way there is one answer, and one send.
		c.lock()
		c.cutShortLocked(r, nil)
		c.unlock()

		<-r.woken
	}
}

// passOn gives up an object or a slot that came too late, so that the next waiter gets it.
func (c *Core) passOn(g grant) {
	c.lock()
	c.waiters.CountTimeout()
	c.unlock()

	if g.object != nil {
		c.place(plainCaller(), g.object)
	} else {
		c.freeSlot()
	}
}
