//go:build go1.22

package hooks

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// A crash is a panic, or a call of runtime.Goexit, in one of the pool's own goroutines.
type crash struct {
	err   error
	stack []byte
	site  crashSite
}

// A crashSite is the line that crashed. It leaves out the way there, which in recursive code never repeats.
type crashSite struct {
	file string
	line int
}

// Shield runs job where a crash has no caller to reach. It tells OnError of one, or else the log.
func (r *Runner) Shield(job func()) { catch(job, r.reportCrash) }

func (r *Runner) reportCrash(c crash) {
	if r.Factory.OnError == nil {
		r.Log.print(c)
		return
	}

	tell := func() { r.Factory.OnError(c.withStack()) }
	catch(tell, func(ofOnError crash) {
		r.Log.print(c)
		r.Log.print(ofOnError)
	})
}

// catch runs job, and calls report if it crashes. A panic ends here, and a Goexit goes on.
func catch(job func(), report func(crash)) {
	returned := false
	defer func() {
		if returned {
			return
		}

		c := crash{stack: debug.Stack(), site: findCrashSite()}
		switch cause := recover().(type) {
		case nil:
			c.err = errors.New("ThingPool: a hook called runtime.Goexit")
		case blamed:
			c.err, c.site = fmt.Errorf("ThingPool: panic: %w", cause.err), cause.site
		default:
			c.err = fmt.Errorf("ThingPool: panic: %w", panicError(cause))
		}

		report(c)
	}()

	job()
	returned = true
}

func (c crash) withStack() error { return fmt.Errorf("%w\n%s", c.err, c.stack) }

// findCrashSite must be called by the deferred function that a crash is running.
func findCrashSite() crashSite {
	const ownCalls = 3 // runtime.Callers, this function and the deferred one

	calls := make([]uintptr, 16)
	frames := runtime.CallersFrames(calls[:runtime.Callers(ownCalls, calls)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return crashSite{frame.File, frame.Line}
		}
	}
}

// blamed is the panic of a hook, on its way to Shield.
type blamed struct {
	err  error // it names the hook
	site crashSite
}

// blame, once deferred, adds to a panic which hook it came from.
func blame(hook bound.Hooks, v bound.V) {
	if cause := recover(); cause != nil {
		err := api.Reworded(fmt.Sprint(cause), Labelled(hook, v, panicError(cause)))
		panic(blamed{err, findCrashSite()})
	}
}

// withShieldedSpoil gives a copy of r for one of the pool's goroutines. Spoil destroys an object while the
// panic of its hook is still under way, and a panic of that destroy would replace the first.
func (r *Runner) withShieldedSpoil() *Runner {
	shielded := *r
	shielded.Spoil = func(_ context.Context, e *store.Entry, died bool) {
		r.Shield(func() { r.Spoil(r.Lifetime, e, died) })
	}

	return &shielded
}

func panicError(cause any) error {
	if err, ok := cause.(error); ok {
		return err
	}

	return fmt.Errorf("%v", cause)
}
