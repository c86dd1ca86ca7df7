//go:build go1.22

package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"runtime/debug"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Report tells OnError of each error, which no caller will receive.
func (r *Runner) Report(errs ...error) {
	for _, err := range errs {
		if err != nil && r.Factory.OnError != nil && !errors.Is(err, api.ErrThingPoolDiscard) {
			r.Factory.OnError(err)
		}
	}
}

// ReportLeak tells OnLeak, or else OnError, or else the log.
func (r *Runner) ReportLeak(leak api.ThingPoolLeak) {
	switch err := fmt.Errorf("ThingPool: a loan has lasted %v, past LeakAfter. It began at\n%s", leak.Age, leak.Stack); {
	case r.Factory.OnLeak != nil:
		r.Factory.OnLeak(leak)
	case r.Factory.OnError != nil:
		r.Factory.OnError(err)
	default:
		log.Print(err)
	}
}

// Shield runs job where a panic has no caller to reach, and tells OnError of that, or of a Goexit.
func (r *Runner) Shield(job func()) {
	err := errors.New("ThingPool: a hook called runtime.Goexit")
	defer func() { _ = recover() }() // a panic of OnError itself has nowhere to go
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("ThingPool: panic: %w\n%s", panicError(cause), debug.Stack())
		}
		r.Report(err)
	}()
	job()
	err = nil
}

// blame labels a panic that is on its way to Shield.
func blame(hook bound.Hooks, v bound.V) {
	if cause := recover(); cause != nil {
		panic(api.Reworded(fmt.Sprint(cause), labelled(hook, v, panicError(cause))))
	}
}

func panicError(cause any) error {
	err, _ := cause.(error)
	return cmp.Or(err, fmt.Errorf("%v", cause))
}
