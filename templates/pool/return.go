//go:build go1.22

package pool

import "context"

// takeBack runs hooks on an object that is to become idle, and then keeps it or
// destroys it. It gives a hook's error, of which OnError has been told.
func (p *ThingPool) takeBack(ctx context.Context, e *thingPoolEntry, hooks thingPoolHooks) error {
	if err := p.runHooks(ctx, e, hooks); err != nil {
		p.drop(ctx, e, err)
		return err
	}
	if s := p.settings.Load(); s.keepsAges {
		e.idleSince = p.now()
		if s.expired(e, e.idleSince) {
			p.drop(ctx, p.condemn(e, &p.totals.DestroyedExpired), nil)
			return nil
		}
	}
	if e.front == nil || !e.front.push(e.seat) {
		p.put(ctx, e)
	}
	return nil
}

// put finds a place for a passivated object that no front has taken.
func (p *ThingPool) put(ctx context.Context, e *thingPoolEntry) {
	p.lock()
	p.unseatLocked(e)
	kept := p.wantedLocked(e, false) && (p.handOverLocked(e, false) || p.restLocked(e))
	p.unlock()
	if !kept {
		p.drop(ctx, e, nil)
	}
}

// wantedLocked reports whether e may stay in the pool, and condemns it if not.
// An object that has just been made to grow the pool is not surplus.
func (p *ThingPool) wantedLocked(e *thingPoolEntry, grows bool) bool {
	switch {
	case p.slots.closed() || e.epoch != p.epoch.Load():
		p.condemnLocked(e, &p.totals.DestroyedCleared)
	case !grows && p.hasSurplusLocked():
		p.condemnLocked(e, &p.totals.DestroyedSurplus)
	default:
		return true
	}
	return false
}
