//go:build go1.22

package hooks

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// A Crash is a panic, or a call of runtime.Goexit, in the user's code. The zero Crash is none.
type Crash struct {
	err   error
	value any // of the panic, or nil
	stack []byte
	site  crashSite
}

// A crashSite is the line that crashed. It leaves out the way there, which in recursive code never repeats.
type crashSite struct {
	file string
	line int
}

// CatchCrash must be deferred, by a function that sets *returned as its last step. If that never comes, it tells
// OnError of the crash, or else the log. A panic ends here, and a Goexit goes on.
func (r *Runner) CatchCrash(returned *bool) {
	if *returned {
		return
	}

	c := newCrash(recover(), findCrashSite())
	r.ReportCrash(&c)
}

// Catch is [Runner.CatchCrash], but keeps the crash in c, and tells nobody.
func (c *Crash) Catch(returned *bool) {
	if !*returned {
		*c = newCrash(recover(), findCrashSite())
	}
}

// Resume has the calling goroutine crash as another did, if c is a crash.
func (c *Crash) Resume() {
	if c.err == nil {
		return
	}

	switch value := c.value.(type) {
	case nil:
		runtime.Goexit()
	case runtime.Error:
		panic(&movedError{value, c.stack})
	default:
		panic(value)
	}
}

// A movedError is a run-time error of another goroutine. Such an error says nothing of where it was, so it brings
// that goroutine's stack.
type movedError struct {
	err   runtime.Error
	stack []byte
}

func (e *movedError) Error() string { return fmt.Sprintf("%v\n\n%s", e.err, e.stack) }
func (e *movedError) Unwrap() error { return e.err }
func (e *movedError) RuntimeError() {}

// ReportCrash tells OnError of c, or else the log, if c is a crash.
func (r *Runner) ReportCrash(c *Crash) {
	switch {
	case c.err == nil:
	case r.Factory.OnError == nil:
		r.Log.print(*c)
	default:
		r.tellOnError(*c)
	}
}

// tellOnError tells OnError of a crash. If that crashes too, the log gets both.
func (r *Runner) tellOnError(c Crash) {
	returned := false
	defer func() {
		if !returned {
			ofOnError := newCrash(recover(), findCrashSite())
			r.Log.print(c)
			r.Log.print(ofOnError)
		}
	}()

	r.Factory.OnError(c.withStack())
	returned = true
}

// newCrash describes the crash that is under way, from what recover gave.
func newCrash(recovered any, site crashSite) Crash {
	c := Crash{value: recovered, stack: debug.Stack(), site: site}

	switch cause := recovered.(type) {
	case nil:
		c.err = errors.New("ThingPool: a hook called runtime.Goexit")
	case blamed:
		c.err = fmt.Errorf("ThingPool: panic: %w", cause.err)
		c.value = cause.value
		c.site = cause.site
	default:
		c.err = fmt.Errorf("ThingPool: panic: %w", panicError(cause))
	}

	return c
}

func (c Crash) withStack() error { return fmt.Errorf("%w\n%s", c.err, c.stack) }

// findCrashSite must be called by the deferred function that a crash is running.
func findCrashSite() crashSite {
	const (
		ownCalls  = 3  // runtime.Callers, this function and the deferred one
		mostCalls = 16 // enough to get past those of the runtime
	)

	calls := make([]uintptr, mostCalls)
	found := runtime.Callers(ownCalls, calls)
	frames := runtime.CallersFrames(calls[:found])

	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return crashSite{frame.File, frame.Line}
		}
	}
}

// blamed is the panic of a hook, on its way to CatchCrash.
type blamed struct {
	err   error // it names the hook
	value any
	site  crashSite
}

// blame, once deferred, adds to a panic which hook it came from.
func blame(hook bound.Hooks, v bound.V) {
	if cause := recover(); cause != nil {
		err := api.Reworded(fmt.Sprint(cause), Labelled(hook, v, panicError(cause)))
		panic(blamed{err, cause, findCrashSite()})
	}
}

func panicError(cause any) error {
	if err, ok := cause.(error); ok {
		return err
	}

	return fmt.Errorf("%v", cause)
}
