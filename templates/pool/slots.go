//go:build go1.22

package pool

import (
	"context"
	"sync/atomic"
)

// thingPoolSlots does admission. A slot is taken before make begins and freed
// after destroy ends, so the count bounds the objects that exist. The word is
// twice that count, plus one once the pool is closed.
type thingPoolSlots struct{ word atomic.Int64 }

func (s *thingPoolSlots) taken() int   { return int(s.word.Load() >> 1) }
func (s *thingPoolSlots) closed() bool { return s.word.Load()&1 != 0 }
func (s *thingPoolSlots) add(n int64)  { s.word.Add(2 * n) }
func (s *thingPoolSlots) shut()        { s.word.Store(s.word.Load() | 1) }

// usable gives the error with which a call must fail on entry.
func (p *ThingPool) usable(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.slots.closed() {
		return ErrThingPoolClosed
	}
	return nil
}

// admit takes a slot for a caller that does not queue.
func (p *ThingPool) admit(ctx context.Context, action ThingPoolAction) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.lock()
	defer p.unlock()
	if p.slots.closed() {
		return ErrThingPoolClosed
	}
	if !p.admitLocked(action, p.waiters.len) {
		return p.settings.Load().exhausted
	}
	return nil
}

// admitLocked takes a slot of an open pool, if one is free once the waiters that
// are ahead of the caller have theirs.
func (p *ThingPool) admitLocked(action ThingPoolAction, ahead int) bool {
	needed := p.slots.taken() + 1
	if ahead > p.makes.running {
		needed += ahead - p.makes.running
	}
	if action != ThingPoolGrow && thingPoolOver(needed, p.settings.Load().MaxActive) {
		return false
	}
	p.slots.add(1)
	return true
}

// release passes on a slot that holds no object.
func (p *ThingPool) release() {
	p.lock()
	defer p.unlock()
	p.releaseLocked()
	p.serveLocked()
}

// releaseLocked frees a slot. The caller must then serve the waiters.
func (p *ThingPool) releaseLocked() {
	p.slots.add(-1)
	p.surplus = p.surplus && thingPoolOver(p.slots.taken(), p.settings.Load().MaxActive)
	p.checkDrainedLocked()
}

// hasSurplusLocked reports whether a lowered MaxActive needs another object destroyed.
func (p *ThingPool) hasSurplusLocked() bool {
	return p.surplus && thingPoolOver(p.slots.taken()-p.dying, p.settings.Load().MaxActive)
}
