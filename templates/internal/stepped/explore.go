// Package stepped runs goroutines one synchronizing step at a time, in every order.
// Its types stand in for those of sync and sync/atomic, by way of the build overlay
// that package rewrite makes, so the code under test needs no switch.
package stepped

import (
	"iter"
	"reflect"
	"testing"
	"testing/synctest"
)

// Trial is one run of a scenario, set up and ready to start.
type Trial struct {
	Threads []func()
	Check   func() // runs once they have all ended

	// WholeLocks has a thread that holds a Mutex run on until it frees that, or blocks. There are then far fewer
	// schedules, but none in which another thread acts without the lock in the midst of a critical section.
	WholeLocks bool
}

// thread is a coroutine, which yields before each step a test of whether it can be taken.
type thread struct {
	resume func() (func() bool, bool)
	yield  func(func() bool) bool
	may    func() bool // nil is always
	alive  bool
	offers []offer // the cases so far of each select that it is entering
	locks  int     // that it holds
}

// These are nil outside a trial's concurrent part, and then no step pauses.
var (
	threads []*thread
	current *thread
	choices *schedule
)

// wholeLocks is that of the trial that is running.
var wholeLocks bool

// Explore runs a new trial for each schedule that interrupts a thread at most
// preemptions times, up to the first that fails. It returns how many it ran.
func Explore(t *testing.T, preemptions int, setUp func(*testing.T) Trial) (schedules int) {
	synctest.Test(t, func(t *testing.T) {
		for s := (&schedule{}); ; {
			schedules++
			trial := setUp(t)
			wholeLocks = trial.WholeLocks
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
	choices = s
	defer func() { threads, current, choices = nil, nil, nil }()
	for _, body := range bodies {
		Go(body)
	}

	var ready []int // the last to run comes first, so that choice 0 is no preemption
	for last := 0; ; order = append(order, last) {
		ready = ready[:0]
		for n := range threads {
			if i := (last + n) % len(threads); threads[i].alive && (threads[i].may == nil || threads[i].may()) {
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
		current = threads[last]
		current.may, current.alive = current.resume()
	}
	for i, th := range threads {
		if th.alive {
			t.Fatalf("thread %d hangs after steps in this order: %v", i, order)
		}
	}
	return order
}

// Go makes body one more thread of the trial.
func Go(body func()) {
	if choices == nil {
		go body()
		return
	}
	th := &thread{alive: true}
	th.resume, _ = iter.Pull(func(yield func(func() bool) bool) {
		th.yield = yield
		body()
	})
	threads = append(threads, th)
}

// Spawn stands in for the go statement: go f(x) is Spawn(f)(x), so the parent still evaluates
// f and x. A step follows, which lets the new thread run first.
func Spawn[F any](f F) F {
	function := reflect.ValueOf(f)
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}

	start := func(arguments []reflect.Value) (ignored []reflect.Value) {
		Go(func() { call(arguments) })
		Step()

		for result := range function.Type().Outs() {
			ignored = append(ignored, reflect.Zero(result))
		}
		return ignored
	}

	return reflect.MakeFunc(function.Type(), start).Interface().(F)
}

// Step lets any other thread run before the caller goes on.
func Step() { pause(nil) }

func pause(may func() bool) {
	if current == nil {
		return
	}

	runsOn := wholeLocks && current.locks > 0 && (may == nil || may())
	if !runsOn {
		current.yield(may)
	}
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
