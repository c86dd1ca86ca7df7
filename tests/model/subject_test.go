package model

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing/synctest"

	"github.com/poolgen/poolgen/tests/thing"
)

// modelSubject is a real pool, held to the model's schedule: a waiter that has been
// served stops at its first hook until its turn, and a background make or destroy, or a hook
// that is to stall, until it is told.
type modelSubject struct {
	*thing.ThingPool
	modelClock
	abandoned chan struct{} // closed to let every goroutine go

	mu       sync.Mutex
	script   modelScript
	trace    modelTrace
	made     int
	step     modelStep // whose caller has the turn
	closed   bool
	stopped  map[int]chan struct{} // by caller
	stallsIn map[int]string        // by caller
	stalled  map[int]chan struct{} // likewise
	makes    []chan struct{}
	destroys map[int]chan struct{} // in the background, by object
	leases   map[int]thing.ThingPoolLease
	cancels  map[int]context.CancelFunc
}

type modelCallerKey struct{}

// modelError is the error of the hook call with this number.
type modelError int

func (e modelError) Error() string { return fmt.Sprintf("hook call %d failed", int(e)) }

func modelNewSubject(config thing.ThingPoolConfig, faults []modelFault, absent []string) *modelSubject {
	s := &modelSubject{
		modelClock: modelNewClock(),
		abandoned:  make(chan struct{}),
		script:     modelScript{faults: faults},
		stopped:    map[int]chan struct{}{},
		stallsIn:   map[int]string{},
		stalled:    map[int]chan struct{}{},
		destroys:   map[int]chan struct{}{},
		leases:     map[int]thing.ThingPoolLease{},
		cancels:    map[int]context.CancelFunc{},
	}
	hook := func(name string) func(context.Context, *thing.Thing) error {
		if slices.Contains(absent, name) {
			return nil
		}
		return func(ctx context.Context, v *thing.Thing) error { return s.hook(ctx, name, v.ID).strike() }
	}
	s.ThingPool = thing.MustNewThingPool(thing.ThingPoolFactory{
		Make: s.make, Activate: hook("activate"), Validate: hook("validate"), Passivate: hook("passivate"), Destroy: hook("destroy"),
		OnError: func(err error) {
			s.locked(func() { s.trace.Reported = append(s.trace.Reported, modelResultOf(err).Cause) })
		},
		OnLeak: func(leak thing.ThingPoolLeak) { s.locked(func() { s.trace.Leaks = append(s.trace.Leaks, leak.Age) }) },
	}, func(c *thing.ThingPoolConfig) { *c = config })
	return s
}

func (s *modelSubject) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *modelSubject) make(ctx context.Context) (*thing.Thing, error) {
	if fault := s.hook(ctx, "make", 0); fault.failed() {
		return nil, fault.strike()
	}
	v := &thing.Thing{}
	v.OnReset = func() { v.ResetError = s.hook(context.Background(), "reset", v.ID).strike() }
	s.locked(func() {
		s.made++
		v.ID = s.made
	})
	return v, nil
}

// hook waits for its turn, records the call, and gives what the script has for it.
func (s *modelSubject) hook(ctx context.Context, name string, object int) (fault modelFault) {
	caller, _ := ctx.Value(modelCallerKey{}).(int)
	s.stir()
	s.awaitTurn(caller, name == "make")
	s.stall(caller, name)
	if name == "destroy" && s.destroysInBackground() {
		s.awaitFinish(object)
	}

	call := modelCall{Hook: name, Object: object, Caller: caller, Ended: ctx.Err() != nil}
	if deadline, ok := ctx.Deadline(); ok {
		call.Deadline = deadline.Sub(s.began)
	}
	s.locked(func() {
		fault = s.script.next(name)
		s.trace.Calls = append(s.trace.Calls, call)
		if fault.dies() {
			s.trace.deaths++
		}

		// After Close, the end of the next hook's context would race with its call.
		if cancel := s.cancels[caller]; fault.Cancels && cancel != nil && !s.closed {
			cancel()
		}
	})
	return fault
}

func (s *modelSubject) awaitTurn(caller int, isMake bool) {
	var turn chan struct{}
	s.locked(func() {
		if caller != 0 && caller != s.step.caller {
			turn = make(chan struct{})
			s.stopped[caller] = turn
		} else if caller == 0 && isMake && !s.step.makeAtOnce {
			turn = make(chan struct{})
			s.makes = append(s.makes, turn)
		}
	})
	s.await(turn)
}

// await returns once the channel, if there is one, is closed.
func (s *modelSubject) await(signal chan struct{}) {
	if signal == nil {
		return
	}

	select {
	case <-signal:
	case <-s.abandoned:
	}
}

// stall holds up the hook in which the caller is to stall, once.
func (s *modelSubject) stall(caller int, hook string) {
	var finish chan struct{}

	s.locked(func() {
		if s.stallsIn[caller] == hook {
			delete(s.stallsIn, caller)
			finish = make(chan struct{})
			s.stalled[caller] = finish
		}
	})
	s.await(finish)
}

func (s *modelSubject) finishStalled(caller int) {
	s.locked(func() {
		if finish := s.stalled[caller]; finish != nil {
			close(finish)
		}
	})
}

func (s *modelSubject) destroysInBackground() bool {
	var isPruning bool
	s.locked(func() { isPruning = s.step.mayPrune })

	return isPruning || s.Config().BackgroundDestroys > 0
}

func (s *modelSubject) awaitFinish(object int) {
	finish := make(chan struct{})
	s.locked(func() {
		if s.destroys[object] = finish; s.step.destroyAtOnce {
			close(finish)
		} else {
			s.trace.Doomed = append(s.trace.Doomed, object)
		}
		s.step.destroyAtOnce = false
	})
	s.await(finish)
}

func (f modelFault) strike() error {
	switch f.Kind {
	case "error":
		return modelError(f.number)
	case "discard":
		return errors.Join(modelError(f.number), thing.ErrThingPoolDiscard)
	case "panic":
		panic("a scripted panic")
	case "goexit":
		runtime.Goexit()
	}
	return nil
}

// start makes a call in a goroutine of its own, and records how it ends.
func (s *modelSubject) start(caller int, call func(context.Context) modelResult) {
	go func() {
		result := modelResult{Error: "died"}
		defer func() {
			if err, ok := recover().(error); ok {
				result = modelResultOf(err)
			}
			result.Caller = caller
			s.locked(func() { s.trace.Results = append(s.trace.Results, result) })
			s.stir()
		}()
		result = call(context.WithValue(context.Background(), modelCallerKey{}, caller))
	}()
}

func (s *modelSubject) borrow(ctx context.Context, b modelBorrower) (result modelResult) {
	if b.endsAt != 0 {
		var stopTimer context.CancelFunc
		ctx, stopTimer = context.WithDeadline(ctx, s.began.Add(b.endsAt))
		defer stopTimer()
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if b.hasEnded {
		cancel()
	}

	s.locked(func() {
		s.cancels[b.caller] = cancel
		s.stallsIn[b.caller] = b.stallsIn
	})

	var lease thing.ThingPoolLease
	var err error
	switch b.method {
	case "Borrow":
		lease, err = s.Borrow(ctx)
	case "TryBorrow":
		lease, err = s.TryBorrow(ctx)
	case "Get":
		lease = s.Get()
	case "Do":
		object := 0
		result = modelResultOf(s.Do(ctx, func(v *thing.Thing) error {
			s.awaitTurn(b.caller, false)
			object = v.ID
			return b.use.strike()
		}))
		result.Object = object
		return result
	}
	s.locked(func() { s.leases[b.caller] = lease })
	if result = modelResultOf(err); !lease.Ended() {
		result.Object = lease.Value().ID
	}
	return result
}

func (s *modelSubject) lease(caller int) (lease thing.ThingPoolLease) {
	s.locked(func() { lease = s.leases[caller] })
	return lease
}

func (s *modelSubject) finishMake() {
	s.locked(func() {
		if len(s.makes) > 0 {
			close(s.makes[0])
			s.makes = s.makes[1:]
		}
	})
}

// observe takes a step, gives each waiter that it served a turn, and returns what was seen.
func (s *modelSubject) observe(step modelStep, take func()) (trace modelTrace) {
	s.locked(func() { s.step = step })
	take()
	for more := true; more; {
		synctest.Wait()
		s.locked(func() {
			if more = len(s.stopped) > 0; more {
				next := slices.Min(slices.Collect(maps.Keys(s.stopped)))
				s.step = modelStep{caller: next}
				close(s.stopped[next])
				delete(s.stopped, next)
			} else {
				trace, s.trace = s.trace, modelTrace{}
			}
		})
	}
	trace.Stats = s.Stats()
	return trace.sorted()
}

// abandon ends the goroutines of a run that has failed, so that a shorter one can be tried.
func (s *modelSubject) abandon() {
	s.locked(func() {
		s.script.faults = []modelFault{{}}
		for _, cancel := range s.cancels {
			cancel()
		}
	})
	close(s.abandoned)
	_ = s.Close()
}

func modelResultOf(err error) (r modelResult) {
	var cause modelError
	errors.As(err, &cause)
	switch r.Cause = int(cause); {
	case err == nil:
	case errors.Is(err, thing.ErrThingPoolTimeout) && errors.Is(err, context.DeadlineExceeded):
		r.Error = "shed"
	case errors.Is(err, thing.ErrThingPoolTimeout) && errors.Is(err, thing.ErrThingPoolExhausted):
		r.Error = "timeout"
	case errors.Is(err, thing.ErrThingPoolExhausted):
		r.Error = "exhausted"
	case errors.Is(err, thing.ErrThingPoolClosed):
		r.Error = "closed"
	case errors.Is(err, thing.ErrThingPoolInvalid):
		r.Error = "invalid"
	case errors.Is(err, thing.ErrThingPoolReturned):
		r.Error = "returned"
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		r.Error = "ended"
	default:
		r.Error = "failed"
	}
	return r
}
