//go:build go1.22

package hooks

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// A crash is a panic, or a call of runtime.Goexit, in one of the pool's own goroutines.
type crash struct {
	err   error
	stack []byte
	site  crashSite
}

// A crashSite is the innermost calls on a crash's stack. Crashes with one site come from one fault.
type crashSite [16]uintptr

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

		c := crash{err: errors.New("ThingPool: a hook called runtime.Goexit"), stack: debug.Stack()}
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("ThingPool: panic: %w", panicError(cause))
		}
		runtime.Callers(2, c.site[:]) // from the caller of this deferred function

		report(c)
	}()

	job()
	returned = true
}

func (c crash) withStack() error { return fmt.Errorf("%w\n%s", c.err, c.stack) }

// blame labels a panic that is on its way to Shield.
func blame(hook bound.Hooks, v bound.V) {
	if cause := recover(); cause != nil {
		panic(api.Reworded(fmt.Sprint(cause), Labelled(hook, v, panicError(cause))))
	}
}

func panicError(cause any) error {
	if err, ok := cause.(error); ok {
		return err
	}

	return fmt.Errorf("%v", cause)
}
