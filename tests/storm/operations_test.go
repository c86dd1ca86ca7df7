package storm

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// apart runs call in a goroutine of its own, which a hook's panic or Goexit may end.
func (s *stormRig) apart(call func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			cause := recover()
			if err, ok := cause.(error); cause != nil && (!ok || !stormCaused(err) && !errors.Is(err, thing.ErrThingPoolClosed)) {
				s.t.Errorf("a panic that no hook caused: %v", cause)
			}
		}()
		call()
	}()
	<-done
}

// operate makes one random call. A caller that holds an object must not wait without limit.
func (s *stormRig) operate(d rig.Dice, holding bool) {
	ctx, cancel := stormContext(d, holding)
	defer cancel()
	p := s.pool()
	s.apart(func() {
		switch n := d(100); {
		case n < 50:
			s.borrow(d, func() (thing.ThingPoolLease, error) { return p.Borrow(ctx) })
		case n < 60:
			s.borrow(d, func() (thing.ThingPoolLease, error) { return p.TryBorrow(ctx) })
		case n < 65 && s.grows:
			s.borrow(d, func() (thing.ThingPoolLease, error) { return p.Get(), nil })
		case n < 78:
			s.do(ctx, d)
		case n < 83:
			s.expect("Add", p.Add(ctx), thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed)
		case n < 86:
			if err := p.Prepare(ctx); errors.Is(err, thing.ErrThingPoolExhausted) {
				s.t.Errorf("Prepare must stop at MaxActive with no error, but gave: %v", err)
			}
		case n < 91 && s.evicts:
			s.expect("Evict", p.Evict(), thing.ErrThingPoolClosed)
		case n == 91:
			p.Clear()
		case n == 92:
			s.retiresBegun.Add(1)
			defer s.retiresEnded.Add(1)
			p.Retire()
		case n > 94 && s.reconfigures:
			s.reconfigure(d)
		default:
			s.checkGauges(p.Stats())
		}
	})
}

// stormDelay is never 0. In a bubble, timers that are due when they are set can
// crash the race detector: https://go.dev/issue/78156.
func stormDelay(d rig.Dice) time.Duration { return time.Duration(1+d(4)) * stormTick }

// stormContext returns a context that has ended, will end, or, unless it must, never does.
func stormContext(d rig.Dice, mustEnd bool) (context.Context, context.CancelFunc) {
	after := stormDelay(d)
	switch n := d(4); {
	case d.OneIn(16):
		return context.WithTimeout(context.Background(), 0)
	case n == 0:
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(after, cancel)
		return ctx, cancel
	case n == 1 || mustEnd:
		return context.WithTimeout(context.Background(), after)
	}
	return context.Background(), func() {}
}

// expect checks that err is nil, a hook's, a context's or one of those allowed.
func (s *stormRig) expect(call string, err error, allowed ...error) {
	if err != nil && !stormCaused(err) && !slices.ContainsFunc(allowed, func(target error) bool { return errors.Is(err, target) }) {
		s.t.Errorf("%s gave an error that it should not: %v", call, err)
	}
	if errors.Is(err, thing.ErrThingPoolTimeout) {
		s.timeouts.Add(1)
	}
}

// stormPast is what had happened before a borrow began.
type stormPast struct {
	closed  bool
	retires uint64
}

func (s *stormRig) past() stormPast {
	return stormPast{s.closedAt.Load() != nil, s.retiresEnded.Load()}
}

func (s *stormRig) borrow(d rig.Dice, call func() (thing.ThingPoolLease, error)) {
	past := s.past()
	lease, err := call()
	defer lease.Return()
	if err != nil {
		s.expect("a borrow", err, thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed)
		return
	}
	o := s.use(d, lease.Value(), past)
	switch d(12) {
	case 0:
		s.invalidated.Add(1)
		s.expect("Invalidate", lease.Invalidate())
	case 1:
		o.gone = true
		s.detached.Add(1)
		s.live.Add(-1)
		lease.Detach()
	case 2:
		var copies sync.WaitGroup
		for range 3 {
			copies.Go(func() { s.apart(lease.Return) })
		}
		copies.Wait()
	default:
		lease.Return()
	}
	if err := lease.Invalidate(); !lease.Ended() || !errors.Is(err, thing.ErrThingPoolReturned) {
		s.t.Errorf("a lease has not ended: Invalidate gave %v", err)
	}
}

func (s *stormRig) do(ctx context.Context, d rig.Dice) {
	past := s.past()
	err := s.pool().Do(ctx, func(v *thing.Thing) (err error) {
		s.use(d, v, past)
		if !s.strikes(d, 5) {
			return nil
		}
		defer func() {
			if err == nil || errors.Is(err, thing.ErrThingPoolDiscard) || errors.Is(err, context.Canceled) { // nil if stormFail did not return
				s.invalidated.Add(1)
			}
		}()
		failure := stormFail(d)
		if ctx.Done() != nil { // it may end at any moment, and the count must not depend on when
			return errors.Join(failure, context.Canceled)
		}
		return failure
	})
	s.expect("Do", err, thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed)
}

// use checks an object that has just been lent, and holds it for a while.
func (s *stormRig) use(d rig.Dice, v *thing.Thing, past stormPast) *stormObject {
	o := s.enter("a borrower", v)
	defer o.users.Add(-1)
	s.borrowed.Add(1)
	s.held.Add(1)
	defer s.held.Add(-1)
	switch {
	case past.closed:
		s.t.Errorf("object %d was lent to a borrow that began after Close", o.id)
	case past.retires > o.retires:
		s.t.Errorf("object %d was lent to a borrow that began after it was retired", o.id)
	case s.activates && !o.activated:
		s.t.Errorf("object %d was lent without activate", o.id)
	case v.Data != 0:
		s.t.Errorf("object %d was lent without reset", o.id)
	}
	v.Data = 1
	switch d(8) {
	case 0, 1, 2:
		time.Sleep(stormDelay(d))
	case 3, 4:
		runtime.Gosched()
	case 5:
		s.operate(d, true)
	}
	return o
}

func (s *stormRig) reconfigure(d rig.Dice) {
	refused := d.OneIn(8)
	err := s.pool().Reconfigure(func(c *thing.ThingPoolConfig) {
		s.noteCap(c.MaxActive)
		if s.calm.Load() {
			return
		}
		rig.RandomEdit(d, stormTick, c)
		s.restrain(c)
		s.noteCap(c.MaxActive)
		if refused {
			c.MaxWaiters = -1
		}
	})
	if err != nil && !refused || s.pool().Config().MaxWaiters < 0 {
		s.t.Errorf("Reconfigure gave %v, and left %+v", err, s.pool().Config())
	}
}

// restrain keeps a storm that checks the cap from growing past it.
func (s *stormRig) restrain(c *thing.ThingPoolConfig) {
	if !s.grows && c.WhenExhausted == thing.ThingPoolGrow {
		c.WhenExhausted = thing.ThingPoolBlock
	}
}

// noteCap records a MaxActive that may be in force at some point of this instant.
func (s *stormRig) noteCap(maxActive int) {
	s.caps.Lock()
	defer s.caps.Unlock()
	if now := time.Now(); !now.Equal(s.caps.instant) {
		s.caps.instant, s.caps.highest = now, 0
	}
	s.caps.highest = max(s.caps.highest, rig.Limit(maxActive))
}

// highestCap bounds the MaxActive that admitted a make, as no time passes between the two.
func (s *stormRig) highestCap() int {
	s.noteCap(s.pool().Config().MaxActive)
	s.caps.Lock()
	defer s.caps.Unlock()
	return s.caps.highest
}
