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
	if !p.mayOpenLocked(0) || len(f.vacant) < thingPoolSeatsPerWord {
		e := p.idle.take(f.lifo)
		p.setOutLocked(e, true)
		return e
	}

	// Bring a whole batch forward, so that the next borrows need no lock.
	batch := p.idle.takeBatch(f.lifo)
	entries := batch.entries[:batch.len]
	for _, e := range entries {
		p.seatLocked(f, e)
	}
	if f.lifo {
		p.openWordLocked(f, thingPoolTakes|thingPoolGives, entries[:batch.len-1]...)
		return entries[batch.len-1]
	}
	if p.idle.len == 0 {
		p.openWordLocked(f, thingPoolTakes|thingPoolGives, entries[1:]...)
	} else {
		p.openWordLocked(f, thingPoolTakes)
		p.openWordLocked(f, thingPoolGives, entries[1:]...)
	}
	return entries[0]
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
		p.shelveLocked(true, e)
		return true
	}
	if len(f.vacant) == 0 {
		p.sealLocked(f)
	}
	if len(f.vacant) == 0 { // every seat is on loan
		p.shelveLocked(true, e)
		return true
	}
	p.seatLocked(f, e)
	if f.push(e.seat) {
		return true
	}
	if !f.lifo || f.opened == thingPoolWords {
		p.sealLocked(f)
	}
	if f.lifo || p.idle.len == 0 {
		p.openWordLocked(f, thingPoolTakes|thingPoolGives, e)
	} else {
		p.openWordLocked(f, thingPoolTakes, e)
	}
	return true
}

// openWordLocked opens the next word of f with these seated entries, oldest first.
func (p *ThingPool) openWordLocked(f *thingPoolFront, flags uint64, entries ...*thingPoolEntry) {
	word := flags
	for _, e := range entries {
		word = f.withSeat(word, e.seat)
	}
	if f.opened == 0 {
		p.open = append(p.open, f)
	}
	f.words[f.opened].Store(word)
	if top := uint32(f.opened); f.top.Load() != top {
		f.top.Store(top)
	}
	f.opened++
}

// sealLocked shuts f, and moves its entries to the idle set in their order.
func (p *ThingPool) sealLocked(f *thingPoolFront) {
	if f.opened == 0 {
		return
	}
	for i := range f.opened {
		word := f.words[i].Swap(0) // a push has either landed in word, or will fail
		p.borrowed += word >> thingPoolTallyShift
		entries := make([]*thingPoolEntry, 0, thingPoolSeatsPerWord)
		for seats := word & thingPoolSeats; seats != 0; seats >>= thingPoolSeatBits {
			e := f.seats[seats&thingPoolSeatMask]
			p.unseatLocked(e)
			entries = append(entries, e)
		}
		if f.lifo {
			slices.Reverse(entries)
		}
		p.shelveLocked(word&thingPoolTakes != 0, entries...)
	}
	f.opened = 0
	i, last := slices.Index(p.open, f), len(p.open)-1
	p.open[i] = p.open[last]
	p.open = p.open[:last]
}

func (p *ThingPool) sealAllLocked() {
	for len(p.open) > 0 {
		p.sealLocked(p.open[0])
	}
}

// shelveLocked adds entries with no seat, oldest first, at one end of the idle set.
func (p *ThingPool) shelveLocked(newest bool, entries ...*thingPoolEntry) {
	for _, e := range entries {
		p.setOutLocked(e, false)
	}
	p.idle.add(newest, entries)
}

func (p *ThingPool) seatLocked(f *thingPoolFront, e *thingPoolEntry) {
	last := len(f.vacant) - 1
	e.front, e.seat, f.vacant = f, f.vacant[last], f.vacant[:last]
	f.seats[e.seat], e.lane = e, f.lane
	p.seated++
	p.setOutLocked(e, true)
}

// unseatLocked gives up the seat, if any, of an entry that the caller holds.
func (p *ThingPool) unseatLocked(e *thingPoolEntry) {
	if f := e.front; f != nil {
		f.seats[e.seat], e.front = nil, nil
		f.vacant = append(f.vacant, e.seat)
		p.seated--
	}
}

func (p *ThingPool) setOutLocked(e *thingPoolEntry, out bool) {
	if out && !e.out {
		p.out++
	} else if e.out && !out {
		p.out--
	}
	e.out = out
}
