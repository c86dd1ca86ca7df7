// Package stepped runs goroutines one synchronizing step at a time, in every order.
// Its types stand in for those of sync and sync/atomic, by way of a build overlay,
// so the code under test needs no switch.
package stepped

import (
	"bytes"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// Trial is one run of a scenario, set up and ready to start.
type Trial struct {
	Threads []func()
	Check   func() // runs once they have all ended
}

type thread struct {
	id     string
	resume chan struct{}
	paused bool
	wants  *Mutex
	ended  bool
}

// threads is nil outside a trial's concurrent part, and then no step pauses.
var threads atomic.Pointer[[]*thread]

// Explore runs a new trial for each schedule that interrupts a thread at most
// preemptions times, up to the first that fails. It returns how many it ran.
func Explore(t *testing.T, preemptions int, setUp func(*testing.T) Trial) (schedules int) {
	synctest.Test(t, func(t *testing.T) {
		for s := (&schedule{}); ; {
			schedules++
			trial := setUp(t)
			order := run(t, trial.Threads, s, preemptions)
			trial.Check()
			if t.Failed() {
				t.Fatalf("the threads took their steps in this order: %v", order)
			}
			if !s.advance() {
				return
			}
		}
	})
	return schedules
}

// run steps the bodies to their ends as s says, and returns who took each step.
func run(t *testing.T, bodies []func(), s *schedule, preemptions int) (order []int) {
	all := make([]*thread, len(bodies))
	for i, body := range bodies {
		th := &thread{resume: make(chan struct{})}
		all[i] = th
		go func() {
			defer func() { th.ended = true }()
			th.id = goroutineID()
			th.pause(nil)
			body()
		}()
	}
	threads.Store(&all)
	defer threads.Store(nil)

	for last := 0; ; order = append(order, last) {
		synctest.Wait()
		var ready []int // the last to run comes first, so that choice 0 is no preemption
		for n := range all {
			if i := (last + n) % len(all); all[i].ready() {
				ready = append(ready, i)
			}
		}
		if len(ready) == 0 {
			break
		}
		mayGoOn := len(order) > 0 && ready[0] == last
		if mayGoOn && preemptions == 0 {
			ready = ready[:1]
		}
		choice := s.choose(len(ready))
		if mayGoOn && choice > 0 {
			preemptions--
		}
		last = ready[choice]
		all[last].paused = false
		all[last].resume <- struct{}{}
	}
	for i, th := range all {
		if !th.ended {
			t.Fatalf("thread %d hangs after steps in this order: %v", i, order)
		}
	}
	return order
}

// Step lets any other thread run before the caller goes on.
func Step() { current().pause(nil) }

func (th *thread) pause(wants *Mutex) {
	if th != nil {
		th.paused, th.wants = true, wants
		<-th.resume
	}
}

func (th *thread) ready() bool { return th.paused && (th.wants == nil || !th.wants.held) }

// current returns the caller's thread, or nil outside a trial's concurrent part.
func current() *thread {
	all := threads.Load()
	if all == nil {
		return nil
	}
	id := goroutineID()
	for _, th := range *all {
		if th.id == id {
			return th
		}
	}
	panic("stepped: a goroutine that is none of the trial's threads took a step")
}

func goroutineID() string {
	header := make([]byte, 32) // "goroutine 7 [running]:"
	return string(bytes.Fields(header[:runtime.Stack(header, false)])[1])
}

// schedule is a path through the tree of choices, which is walked depth first.
type schedule struct {
	path []struct{ choice, of int }
	at   int
}

func (s *schedule) choose(of int) int {
	if s.at == len(s.path) {
		s.path = append(s.path, struct{ choice, of int }{0, of})
	}
	step := s.path[s.at]
	if step.of != of {
		panic("stepped: the scenario is not deterministic")
	}
	s.at++
	return step.choice
}

// advance moves to the next path, and reports whether there is one.
func (s *schedule) advance() bool {
	for s.at = 0; len(s.path) > 0; s.path = s.path[:len(s.path)-1] {
		if last := &s.path[len(s.path)-1]; last.choice+1 < last.of {
			last.choice++
			return true
		}
	}
	return false
}
