//go:build go1.22

package pool

import (
	"runtime"
	"sync/atomic"
)

// All goroutines share one front, which keeps LIFO exact, until two collide on
// it. Then each processor gets a lane with a front of its own, and they write no
// common cache line. Finding the lane has a cost, so once a single lane does
// nearly all of the borrowing, its front becomes the shared one.
const (
	thingPoolLap       = 4096 // loans
	thingPoolCalmAfter = 4    // laps in a row by one lane
	thingPoolPause     = 4096 // turns of an empty loop: a microsecond or two
)

type thingPoolLane struct {
	pool     *ThingPool
	front    atomic.Pointer[thingPoolFront] // changes under pool.mu
	borrowed atomic.Uint64                  // loans that are in no word's tally
	_        [104]byte                      // lanes share no cache line
}

// currentFront returns the front that the caller should use.
func (p *ThingPool) currentFront() *thingPoolFront {
	if f := p.shared.Load(); f != nil {
		return f
	}
	return p.localFront()
}

// localFront returns this processor's front. The sync.Pool holds only hints, so
// nothing is lost when the collector empties it.
func (p *ThingPool) localFront() *thingPoolFront {
	lane, ok := p.hints.Get().(*thingPoolLane)
	if !ok {
		p.lock()
		lane = p.nextLaneLocked()
		p.unlock()
	}
	p.hints.Put(lane)
	return lane.front.Load()
}

// nextLaneLocked deals out lanes in turn. There are two for each processor, so
// that one which has to move soon finds a lane to itself.
func (p *ThingPool) nextLaneLocked() *thingPoolLane {
	i := p.nextLane % (2 * runtime.GOMAXPROCS(0))
	p.nextLane = i + 1
	if i == len(p.lanes) {
		lane := &thingPoolLane{pool: p}
		lane.front.Store(makeThingPoolFront(lane, p.settings.Load().LIFO))
		p.lanes = append(p.lanes, lane)
	}
	return p.lanes[i]
}

// collided moves the caller away from a goroutine that it met on l's front.
// FIFO needs one order and so has one front: the caller pauses instead, as it
// would at a sync.Mutex, and the other keeps the cache line for a run of loans.
func (l *thingPoolLane) collided() {
	switch p := l.pool; {
	case !p.settings.Load().LIFO:
		for range thingPoolPause {
			continue
		}
	case p.shared.Load() != nil:
		p.streak.Store(0)
		p.shared.Store(nil)
	default:
		p.hints.Get() // forgets this processor's lane
	}
}

// count records n loans, and goes back to one front if the pool is calm.
func (l *thingPoolLane) count(n uint64) {
	p := l.pool
	if l.borrowed.Add(n)%thingPoolLap >= n || p.shared.Load() != nil {
		return
	}
	if p.leader.Swap(l) != l {
		p.streak.Store(0)
	}
	if p.streak.Add(1) >= thingPoolCalmAfter {
		p.lock()
		defer p.unlock()
		p.sealAllLocked()
		p.shared.Store(l.front.Load())
	}
}

// replaceFrontsLocked seals the fronts for good, so that every entry that is now
// on loan comes back by way of the lock, and its seat no longer counts.
func (p *ThingPool) replaceFrontsLocked() {
	p.sealAllLocked()
	p.seated, p.unseated = 0, 0
	for _, lane := range p.lanes {
		lane.front.Store(makeThingPoolFront(lane, p.settings.Load().LIFO))
	}
	if f := p.shared.Load(); f != nil {
		p.shared.Store(f.lane.front.Load())
	}
}
