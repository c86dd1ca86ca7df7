//go:build go1.22

package keyed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// A transfer is one slot of MaxTotal on its way from one key to another. The victim, a condemned object of the giver,
// still fills it. But it counts as the taker's already, so that nobody else can claim it.
type transfer struct {
	giver, taker *member
	victim       *pool.Object
	destroyed    chan struct{} // is closed as the victim is freed
	hasEnded     bool          // the mutex guards it
}

// roomFrom begins a transfer to m. m's borrower must run the room, which sees the victim destroyed, before it makes.
func (m *member) roomFrom(giver *member, victim *pool.Object) pool.Room {
	t := &transfer{giver: giver, taker: m, victim: victim, destroyed: make(chan struct{})}

	giver.ceded++
	giver.recount()

	victim.OnFreed = func() {
		t.endLocked()
		close(t.destroyed)
	}

	return t.makeRoom
}

// endLocked follows the freeing of the victim, or the borrower's giving up, whichever comes first.
// In the second case, the slot counts as the giver's again.
func (t *transfer) endLocked() {
	if !t.hasEnded {
		t.hasEnded = true
		t.giver.ceded--
	}
}

// makeRoom is a [pool.Room].
func (t *transfer) makeRoom(by hooks.Caller, deadline time.Duration) error {
	if by.InBackground { // its borrower is in the queue, which has the deadline
		pool.DropApart([]*pool.Object{t.victim})
		<-t.destroyed

		return nil
	}

	t.victim.Drop(by, nil)

	select {
	case <-t.destroyed:
		return by.Context.Err()
	default: // it was left to the background
	}

	err := t.awaitDestroy(by.Context, deadline)

	t.giver.core.Lock()
	t.endLocked()
	t.giver.owner.group.Unlock()

	return err
}

// awaitDestroy waits for the victim's destroy as a borrower would for any other slot: within MaxWait, and in Stats.
func (t *transfer) awaitDestroy(ctx context.Context, deadline time.Duration) error {
	m := t.taker
	g := &m.owner.group
	w := &waiters.Waiter{Deadline: tasks.Never} // this queue only counts

	g.LockWithoutCores()
	if m.roomWaiters == nil {
		m.roomWaiters = &waiters.Queue{}
	}
	m.roomWaiters.Append(w, g.Tasks.Now())
	errTimeout := api.Reworded(m.owner.errExhausted.Error()+": MaxWait passed", api.ErrThingPoolTimeout)
	g.Unlock()

	ctx, cancel := context.WithTimeoutCause(ctx, deadline-g.Tasks.Now(), errTimeout)
	defer cancel()

	var err error
	select {
	case <-g.Lifetime().Done():
		err = api.ErrThingPoolClosed
	case <-ctx.Done():
		err = ctx.Err()

		// The caller's own cause has methods that may crash, and w is still queued.
		if context.Cause(ctx) == errTimeout { //nolint:errorlint // errors.Is would call them
			err = errTimeout
		}
	case <-t.destroyed:
	}

	g.LockWithoutCores()
	defer g.Unlock()

	waited := m.roomWaiters.Remove(w, g.Tasks.Now())
	if err == nil || errors.Is(err, api.ErrThingPoolClosed) {
		return err
	}
	m.roomWaiters.CountTimeout()

	return fmt.Errorf("%w (waited %v for an object of another key to be destroyed)", err, waited)
}
