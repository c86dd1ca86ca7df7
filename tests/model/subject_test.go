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
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// modelSubject is a real pool, held to the model's schedule: a waiter that has been
// served stops at its first hook until its turn, and a background make until it is told.
type modelSubject struct {
	*thing.ThingPool
	began     time.Time
	abandoned chan struct{} // closed to let every goroutine go

	mu         sync.Mutex
	script     modelScript
	trace      modelTrace
	made       int
	running    int                   // the caller whose turn it is
	makeAtOnce bool                  // a make with no caller is Get's or top-up's
	stopped    map[int]chan struct{} // by caller
	makes      []chan struct{}
	destroys   map[int]chan struct{} // in the background, by object
	atOnce     bool                  // the next destroy is Invalidate's
	leases     map[int]thing.ThingPoolLease
	cancels    map[int]context.CancelFunc
}

type modelCallerKey struct{}

// modelError is the error of the hook call with this number.
type modelError int

func (e modelError) Error() string { return fmt.Sprintf("hook call %d failed", int(e)) }

func modelNewSubject(config thing.ThingPoolConfig, faults []modelFault, absent []string) *modelSubject {
	s := &modelSubject{
		began: time.Now(), abandoned: make(chan struct{}), script: modelScript{faults: faults},
		destroys: map[int]chan struct{}{}, stopped: map[int]chan struct{}{}, leases: map[int]thing.ThingPoolLease{}, cancels: map[int]context.CancelFunc{},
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
	s.awaitTurn(caller, name == "make")
	if name == "destroy" && s.Config().BackgroundDestroys > 0 {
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
		if cancel := s.cancels[caller]; fault.Cancels && cancel != nil {
			cancel()
		}
	})
	return fault
}

func (s *modelSubject) awaitTurn(caller int, isMake bool) {
	var turn chan struct{}
	s.locked(func() {
		if caller != 0 && caller != s.running {
			turn = make(chan struct{})
			s.stopped[caller] = turn
		} else if caller == 0 && isMake && !s.makeAtOnce {
			turn = make(chan struct{})
			s.makes = append(s.makes, turn)
		}
	})
	if turn != nil {
		select {
		case <-turn:
		case <-s.abandoned:
		}
	}
}

func (s *modelSubject) awaitFinish(object int) {
	finish := make(chan struct{})
	s.locked(func() {
		if s.destroys[object] = finish; s.atOnce {
			close(finish)
		} else {
			s.trace.Doomed = append(s.trace.Doomed, object)
		}
		s.atOnce = false
	})
	select {
	case <-finish:
	case <-s.abandoned:
	}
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
		}()
		result = call(context.WithValue(context.Background(), modelCallerKey{}, caller))
	}()
}

func (s *modelSubject) borrow(ctx context.Context, b modelBorrower) (result modelResult) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.locked(func() { s.cancels[b.caller] = cancel })
	if b.cancelled {
		cancel()
	}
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
func (s *modelSubject) observe(caller int, makeAtOnce bool, step func()) (trace modelTrace) {
	s.locked(func() { s.running, s.makeAtOnce = caller, makeAtOnce })
	step()
	for more := true; more; {
		synctest.Wait()
		s.locked(func() {
			s.makeAtOnce = false
			if more = len(s.stopped) > 0; more {
				s.running = slices.Min(slices.Collect(maps.Keys(s.stopped)))
				close(s.stopped[s.running])
				delete(s.stopped, s.running)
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
	case errors.Is(err, context.Canceled):
		r.Error = "cancelled"
	default:
		r.Error = "failed"
	}
	return r
}
