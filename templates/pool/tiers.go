//go:build go1.22

package pool

import "slices"

// Idle objects move between the fronts and the idle set only under the lock. A
// front is open only while a return needs no decision. Whoever changes that, or
// needs the exact number of idle objects, first seals every front: from then until
// the lock is released, the idle set holds them all and no return can go unseen.

// mayOpenLocked reports whether fronts may be open with extra more entries seated.
// Each seated entry is counted against MaxIdle, as it may come back unseen.
func (p *ThingPool) mayOpenLocked(extra int) bool {
	return p.waiters.len == 0 && !p.slots.closed() && !p.surplus && p.idle.examined == 0 &&
		!thingPoolOver(p.idle.len+p.seated+extra, p.settings.Load().MaxIdle)
}

// takeIdleLocked takes the next idle object for a borrower that uses f. If it
// gives nil, nothing is idle and every front is sealed.
func (p *ThingPool) takeIdleLocked(f *thingPoolFront) *thingPoolEntry {
	if e := p.advanceLocked(f); e != nil {
		return e
	}
	p.sealLocked(f)
	if p.idle.len == 0 {
		for _, other := range p.open {
			if e := other.pop(false); e != nil {
				p.unseatLocked(e)
				return e
			}
		}
		p.sealAllLocked()
	}
	if p.idle.len == 0 {
		return nil
	}
	if p.mayOpenLocked(0) && f.hasRoom() {
		return p.offerSeatsLocked(f, p.seatBatchLocked(f))
	}
	e := p.idle.take(f.lifo)
	p.setOutLocked(e, true)
	return e
}

// advanceLocked takes the oldest object by way of an open FIFO front, without
// sealing it: word 0 joins the parked words, and word 1 gets the oldest batch.
// If it gives nil, the caller must seal f.
func (p *ThingPool) advanceLocked(f *thingPoolFront) *thingPoolEntry {
	if f.lifo || f.opened == 0 {
		return nil
	}
	if e := f.pop(false); e != nil { // word 1 may have been filled since the caller looked
		return e
	}
	p.parkLocked(f)
	switch {
	case p.idle.len > 0 && f.hasRoom():
		return p.offerSeatsLocked(f, p.seatBatchLocked(f))
	case p.idle.len == 0 && len(f.parked) > 0:
		seats := f.parked[0]
		f.parked = slices.Delete(f.parked, 0, 1)
		return p.offerSeatsLocked(f, seats)
	}
	return nil
}

// parkLocked seals word 0 of a FIFO front. Its entries keep their seats.
func (p *ThingPool) parkLocked(f *thingPoolFront) {
	if seats := p.swapWordLocked(f, 0, 0) & thingPoolSeats; seats != 0 {
		f.parked = append(f.parked, seats)
	}
}

// seatBatchLocked moves the batch that is next to be lent from the idle set to seats in f.
func (p *ThingPool) seatBatchLocked(f *thingPoolFront) (seats uint64) {
	for _, e := range p.idle.takeBatch(f.lifo) {
		p.seatLocked(f, e)
		seats = f.withSeat(seats, e.seat)
	}
	return seats
}

// offerSeatsLocked takes the first of a batch, and opens f with the rest, so that
// the next borrows need no lock. Word 0 is sealed, and word 1 holds no seat.
func (p *ThingPool) offerSeatsLocked(f *thingPoolFront, seats uint64) *thingPoolEntry {
	first, rest := f.seats[seats&thingPoolSeatMask], seats>>thingPoolSeatBits
	if f.lifo || p.idle.len+len(f.parked) == 0 {
		p.openWordLocked(f, 0, thingPoolTakes|thingPoolGives|rest)
	} else {
		p.openWordLocked(f, 1, thingPoolGives|rest)
		p.openWordLocked(f, 0, thingPoolTakes)
	}
	return first
}

// restLocked makes e, which has no seat, the newest idle object, or condemns it if
// MaxIdle leaves no room.
func (p *ThingPool) restLocked(e *thingPoolEntry) bool {
	f := e.lane.front.Load()
	if !p.mayOpenLocked(1) {
		p.sealAllLocked()
		if thingPoolOver(p.idle.len+1, p.settings.Load().MaxIdle) {
			p.condemnLocked(e, &p.totals.DestroyedSurplus)
			return false
		}
		p.restUnseatedLocked(e)
		return true
	}
	if len(f.vacant) == 0 {
		p.sealLocked(f)
	}
	if len(f.vacant) == 0 {
		p.restUnseatedLocked(e)
		return true
	}
	p.unseated = 0
	p.seatLocked(f, e)
	if !f.push(e.seat) {
		p.openNewestLocked(f, e.seat)
	}
	return true
}

// restUnseatedLocked shelves e, as loans have the seats that it could use. If they
// outlast any burst, the pool gives those seats up, so as not to stay on the lock.
func (p *ThingPool) restUnseatedLocked(e *thingPoolEntry) {
	p.shelveLocked(true, e)
	if p.unseated++; p.unseated > thingPoolLap+p.slots.taken() && p.seated > 0 {
		p.replaceFrontsLocked()
	}
}

// openNewestLocked opens a word for a seat that f, being full or sealed, did not take.
func (p *ThingPool) openNewestLocked(f *thingPoolFront, seat uint8) {
	word := thingPoolTakes | thingPoolGives | uint64(seat)
	if f.lifo {
		if f.opened == thingPoolWords {
			p.sealLocked(f)
		}
		p.openWordLocked(f, f.opened, word)
		return
	}
	p.parkLocked(f)
	if p.idle.len+len(f.parked) > 0 || f.words[1].Load()&thingPoolSeats != 0 {
		word &^= thingPoolGives
	}
	p.openWordLocked(f, 0, word)
}
