//go:build go1.22

package pool

import "context"

// An object leaves the pool in three steps. It is condemned under the lock,
// destroyed outside it, and only then is its slot freed.

// condemnLocked takes e out of use. The total at fate will count it.
func (p *ThingPool) condemnLocked(e *thingPoolEntry, fate *uint64) *thingPoolEntry {
	p.unseatLocked(e)
	if e.shelf != nil {
		p.idle.remove(e)
	}
	e.fate = fate
	p.dying++
	return e
}

func (p *ThingPool) condemn(e *thingPoolEntry, fate *uint64) *thingPoolEntry {
	p.lock()
	defer p.unlock()
	return p.condemnLocked(e, fate)
}

// destroy runs the hook on a condemned object, and frees its slot whatever the hook does.
func (p *ThingPool) destroy(ctx context.Context, e *thingPoolEntry) error {
	defer p.free(e)
	return p.callDestroy(ctx, e.value)
}

// drop destroys a condemned object, and tells OnError of the cause and of destroy's error.
func (p *ThingPool) drop(ctx context.Context, e *thingPoolEntry, cause error) {
	if p.factory.OnError != nil { // it is told once the slot is free, but before Shutdown ends
		p.addWorkers(1)
		defer p.addWorkers(-1)
	}
	var err error
	defer func() { p.report(cause, err) }() // even if destroy panics
	err = p.destroy(ctx, e)
}

// lose drops an object whose hook did not return.
func (p *ThingPool) lose(ctx context.Context, e *thingPoolEntry) {
	p.drop(ctx, p.condemn(e, &p.totals.DestroyedBad), nil)
}

// destroyAll drops every one of the condemned, even if a destroy panics.
func (p *ThingPool) destroyAll(condemned []*thingPoolEntry) {
	defer func() {
		if len(condemned) > 0 {
			p.destroyAll(condemned)
		}
	}()
	for len(condemned) > 0 {
		e := condemned[0]
		condemned = condemned[1:]
		p.drop(context.Background(), e, nil)
	}
}

// free passes on the slot of a condemned object.
func (p *ThingPool) free(e *thingPoolEntry) {
	p.lock()
	defer p.unlock()
	p.forgetLocked(e)
	p.serveLocked()
}

// forgetLocked frees the slot of a condemned object. The caller must then serve the waiters.
func (p *ThingPool) forgetLocked(e *thingPoolEntry) {
	*e.fate++
	p.dying--
	p.setOutLocked(e, false)
	if p.cursor == e {
		p.cursor = nil
	}
	p.idle.dropSpares()
	p.releaseLocked()
}
