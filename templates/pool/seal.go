//go:build go1.22

package pool

import "slices"

// openWordLocked sets word i of f, which holds no seat and takes none.
func (p *ThingPool) openWordLocked(f *thingPoolFront, i int, word uint64) {
	if f.opened == 0 {
		p.open = append(p.open, f)
	}
	if f.opened <= i {
		f.opened = i + 1
	}
	p.swapWordLocked(f, i, word)
	if word&thingPoolGives != 0 && f.top.Load() != uint32(i) {
		f.top.Store(uint32(i))
	}
}

// swapWordLocked replaces word i of f, and keeps its tally. A push has either
// landed in the old word, or will see the new one.
func (p *ThingPool) swapWordLocked(f *thingPoolFront, i int, word uint64) (old uint64) {
	old = f.words[i].Swap(word)
	p.borrowed += old >> thingPoolTallyShift
	return old
}

// sealLocked shuts f, and moves its entries to the idle set in their order.
func (p *ThingPool) sealLocked(f *thingPoolFront) {
	if f.opened == 0 {
		return
	}
	for _, seats := range f.parked {
		p.shelveSeatsLocked(f, true, seats)
	}
	for i := range f.opened {
		p.shelveSeatsLocked(f, f.lifo || i == 0, p.swapWordLocked(f, i, 0)&thingPoolSeats)
	}
	f.opened, f.parked = 0, f.parked[:0]
	i, last := slices.Index(p.open, f), len(p.open)-1
	p.open[i] = p.open[last]
	p.open = p.open[:last]
}

// shelveSeatsLocked moves the entries in these seats to one end of the idle set.
func (p *ThingPool) shelveSeatsLocked(f *thingPoolFront, newest bool, seats uint64) {
	entries := make([]*thingPoolEntry, 0, thingPoolSeatsPerWord)
	for ; seats != 0; seats >>= thingPoolSeatBits {
		e := f.seats[seats&thingPoolSeatMask]
		p.unseatLocked(e)
		entries = append(entries, e)
	}
	if f.lifo {
		slices.Reverse(entries)
	}
	p.shelveLocked(newest, entries...)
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
		if f == f.lane.front.Load() {
			p.seated--
		}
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
