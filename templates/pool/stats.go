//go:build go1.22

package pool

import "time"

// ThingPoolStats is a snapshot of a pool. It is exact while no call is running,
// and close at other times; the totals never go down. The Stats of different
// pools convert to one another.
type ThingPoolStats struct {
	Active, Idle, Waiting int // objects on loan, objects at rest, and borrowers in the queue

	// Totals since the pool was created.
	Borrowed, Made, MakeFailed, Destroyed, Detached uint64

	Waits       uint64        // borrows that queued, for a return or a background make
	Timeouts    uint64        // waits that MaxWait or their context ended
	WaitTime    time.Duration // the sum of the ended waits
	WaitBuckets [14]uint64    // ended waits: bucket i, up to 4^i µs; the last, all longer. Only a borrow's first counts

	// These add up to Destroyed.
	DestroyedBad         uint64 // a hook failed, panicked or gave ErrThingPoolDiscard
	DestroyedInvalidated uint64 // Invalidate, Do
	DestroyedEvicted     uint64 // idle too long
	DestroyedExpired     uint64 // MaxLifetime
	DestroyedSurplus     uint64 // over MaxIdle or a lowered MaxActive
	DestroyedCleared     uint64 // Clear, Retire, Close
}

// NumActive returns the number of objects on loan.
func (p *ThingPool) NumActive() int { return p.Stats().Active }

// NumIdle returns the number of idle objects.
func (p *ThingPool) NumIdle() int { return p.Stats().Idle }

// Stats returns the pool's gauges and totals. Its cost does not depend on the number of objects.
func (p *ThingPool) Stats() ThingPoolStats {
	p.lock()
	defer p.unlock()

	// A word's tally wraps before its lane is told, so with the lanes read first
	// the sum can fall short, but never counts a loan twice.
	borrowed, inFronts := p.borrowed, 0
	for _, lane := range p.lanes {
		borrowed += lane.borrowed.Load()
	}
	for _, f := range p.open {
		idle := 0
		for i := range f.opened {
			word := f.words[i].Load()
			borrowed += word >> thingPoolTallyShift
			idle += int(thingPoolSeatsIn(word))
		}
		for _, seats := range f.parked {
			idle += int(thingPoolSeatsIn(seats))
		}
		if seated := thingPoolSeatMask - len(f.vacant); idle > seated {
			idle = seated // an entry moved up a word, and was seen in both
		}
		inFronts += idle
	}
	if borrowed > p.totals.Borrowed {
		p.totals.Borrowed = borrowed
	}

	s := p.totals
	s.Active, s.Idle, s.Waiting = p.out-inFronts, p.idle.len+inFronts, p.waiters.len
	s.Waits, s.WaitTime, s.WaitBuckets = p.waiters.arrivals, p.waiters.waitTime, p.waiters.buckets
	s.Destroyed = s.DestroyedBad + s.DestroyedInvalidated + s.DestroyedEvicted + s.DestroyedExpired + s.DestroyedSurplus + s.DestroyedCleared
	return s
}
