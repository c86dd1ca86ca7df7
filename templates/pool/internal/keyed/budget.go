//go:build go1.22

package keyed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Settle is part of [pool.Budget]. It spends free slots on the waiters of all keys, in order.
func (m *member) Settle() {
	if m.forgotten {
		return
	}
	m.update()
	for p := m.owner; len(p.wanting) > 0; {
		first := p.wanting[0]
		arrival := first.usage.Wanting
		first.core.ServeLocked()
		first.update()
		if first.usage.Wanting == arrival {
			break
		}
		if first != m {
			first.rest()
		}
	}
	m.rest()
}

// Claim is part of [pool.Budget].
func (m *member) Claim(arrival uint64) (waiters.Room, bool) {
	p := m.owner
	m.update()
	if p.wantedBefore(arrival) {
		return nil, false
	}
	if p.usage.Slots < p.maxTotal || p.usage.Slots < p.yieldedAt {
		p.yieldedAt = 0
		return nil, true
	}
	for arrival != pool.Nobody && p.stocked.Len() > 0 {
		if other, e := p.shedLocked(); e != nil {
			return m.roomFrom(other, e), true
		}
	}
	return nil, false
}

// Keeps is part of [pool.Budget].
func (m *member) Keeps() bool {
	p := m.owner
	m.update()
	if p.wantedBefore(m.usage.First) {
		p.yieldedAt = p.usage.Slots
		return false
	}
	return !p.hasSurplusLocked()
}

// Exhausted is part of [pool.Budget].
func (m *member) Exhausted() error {
	m.update()
	if m.owner.usage.Slots < m.owner.maxTotal {
		return nil
	}
	return m.owner.exhausted
}

func (p *KeyedThingPool) wantedBefore(arrival uint64) bool {
	return len(p.wanting) > 0 && p.wanting[0].usage.Wanting < arrival
}

func (p *KeyedThingPool) hasSurplusLocked() bool {
	return p.surplus && p.usage.Slots-p.usage.Dying > p.maxTotal
}

// shedLocked asks one stocked member for an idle object, which is then condemned. One that
// has lent since it was last asked goes to the back instead. One that has none leaves the list, shut.
func (p *KeyedThingPool) shedLocked() (*member, *store.Entry) {
	m := p.stocked.Front().Value.(*member)
	for range p.stocked.Len() {
		borrowed := m.core.StatsLocked().Borrowed
		if borrowed <= m.borrowed {
			break
		}
		m.borrowed = borrowed
		p.stocked.MoveToBack(m.stocked)
		m = p.stocked.Front().Value.(*member)
	}
	e := m.core.ShedLocked()
	if e == nil {
		m.unstock()
	}
	m.update()
	return m, e
}

// roomFrom moves the slot of another member's condemned object to m, whose borrower must see it destroyed before it makes.
func (m *member) roomFrom(other *member, e *store.Entry) waiters.Room {
	ceded := true
	other.ceded++
	other.update()
	takeBack := func() {
		if ceded {
			ceded = false
			other.ceded--
		}
	}
	destroyed := make(chan struct{})
	e.Freed = func() {
		takeBack()
		close(destroyed)
	}
	return func(ctx context.Context, deadline time.Duration) error {
		if ctx == m.owner.group.Lifetime() { // a background make, whose borrower waits in the queue
			pool.DropApart([]pool.Condemned{{Core: &other.core, Entry: e}})
			<-destroyed
			return nil
		}
		other.core.Drop(ctx, e, nil)
		select {
		case <-destroyed:
			return ctx.Err()
		default:
		}
		err := m.awaitRoom(ctx, deadline, destroyed)
		m.owner.group.Lock()
		defer other.core.Unlock()
		takeBack() // if the borrower has given up, the object fills its slot again
		return err
	}
}

// awaitRoom waits for a destroy in the background, as for any other slot: within MaxWait, and in Stats.
func (m *member) awaitRoom(ctx context.Context, deadline time.Duration, destroyed <-chan struct{}) (err error) {
	g, w := &m.owner.group, &waiters.Waiter{Deadline: tasks.Never}
	g.Lock()
	if m.roomWaits == nil {
		m.roomWaits = &waiters.Queue{Tasks: &g.Tasks, Totals: &api.ThingPoolStats{}}
	}
	m.roomWaits.Add(w, g.Tasks.Now(), false)
	timeout := api.Reworded(m.owner.exhausted.Error()+": MaxWait passed", api.ErrThingPoolTimeout)
	g.Unlock()

	ctx, cancel := context.WithTimeoutCause(ctx, deadline-g.Tasks.Now(), timeout)
	defer cancel()
	select {
	case <-g.Lifetime().Done():
		err = api.ErrThingPoolClosed
	case <-ctx.Done():
		err = ctx.Err()
		if context.Cause(ctx) == timeout { //nolint:errorlint // the caller's own cause has methods that may panic, and w is still queued
			err = timeout
		}
	case <-destroyed:
	}
	g.Lock()
	defer g.Unlock()
	m.roomWaits.Remove(w, g.Tasks.Now(), 0)
	if err == nil || errors.Is(err, api.ErrThingPoolClosed) {
		return err
	}
	m.roomWaits.Totals.Timeouts++
	return fmt.Errorf("%w (waited %v for an object of another key to be destroyed)", err, w.Ending.Waited)
}
