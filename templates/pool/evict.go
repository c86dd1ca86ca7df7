//go:build go1.22

package pool

import "context"

// Evict makes one eviction run now: it examines NumTestsPerEvictionRun idle
// objects, older to newer, from where the last run stopped, and does not top up.
// If no setting has had the pool keep ages, every age counts from the first Evict.
// Its only error is [ErrThingPoolClosed].
func (p *ThingPool) Evict() error { return p.evict(context.Background()) }

func (p *ThingPool) evict(ctx context.Context) error {
	run, count, err := p.beginRun()
	for ; count > 0; count-- {
		e, test, ok := p.examineNext(run)
		switch {
		case !ok:
			return nil
		case test:
			p.testIdle(ctx, e)
		case e != nil:
			p.drop(ctx, e, nil)
		}
	}
	return err
}

// beginRun numbers a run, and fixes how many objects it examines.
func (p *ThingPool) beginRun() (run uint32, count int, err error) {
	p.lock()
	defer p.unlock()
	if p.slots.closed() {
		return 0, 0, ErrThingPoolClosed
	}
	s := p.settings.Load()
	if !s.keepsAges {
		p.applyLocked(s.ThingPoolConfig, true)
	}
	p.sealAllLocked()
	p.runs++
	count = p.idle.len
	if n := s.NumTestsPerEvictionRun; n < 0 && count > 0 {
		count = 1 - (count-1)/n
	} else if n >= 0 && n < count {
		count = n
	}
	return p.runs, count, nil
}

// examineNext judges the next idle object by its age. It gives the object if it is
// to be tested, or has been condemned, and is not ok if the run has none left.
func (p *ThingPool) examineNext(run uint32) (e *thingPoolEntry, test, ok bool) {
	p.lock()
	defer p.unlock()
	p.sealAllLocked()
	if p.idle.len == 0 {
		return nil, false, false
	}
	if e = p.cursor; e == nil || e.shelf == nil {
		e = p.idle.after(nil)
	}
	for e.examined {
		e = p.idle.after(e)
	}
	if e.run == run {
		return nil, false, false
	}
	e.run, p.cursor = run, p.idle.after(e)

	s, now := p.settings.Load(), p.now()
	age := s.age(e.idleSince, now)
	switch {
	case s.expired(e, now):
		return p.condemnLocked(e, &p.totals.DestroyedExpired), false, true
	case s.MinEvictableIdleTime > 0 && age > s.MinEvictableIdleTime,
		s.SoftMinEvictableIdleTime > 0 && age > s.SoftMinEvictableIdleTime && p.idle.len > s.MinIdle:
		return p.condemnLocked(e, &p.totals.DestroyedEvicted), false, true
	case s.TestWhileIdle:
		p.idle.setExamined(e, true)
		return e, true, true
	}
	return nil, false, true
}

// testIdle runs the hooks on an object under examination. If it passes, and the
// pool still wants it, it keeps its age and its place.
func (p *ThingPool) testIdle(ctx context.Context, e *thingPoolEntry) {
	err := p.runHooks(ctx, e, thingPoolHookActivate|thingPoolHookValidate|thingPoolHookPassivate|thingPoolHookReset)
	if err != nil || !p.endExamination(e) {
		p.drop(ctx, e, err)
	}
}

// endExamination reports whether e stays, and condemns it if not. Every front is still sealed.
func (p *ThingPool) endExamination(e *thingPoolEntry) bool {
	p.lock()
	defer p.unlock()
	p.idle.setExamined(e, false)
	if !p.wantedLocked(e, false) {
		return false
	}
	if !p.handOverLocked(e, false) && thingPoolOver(p.idle.len, p.settings.Load().MaxIdle) {
		p.condemnLocked(e, &p.totals.DestroyedSurplus)
		return false
	}
	return true
}
