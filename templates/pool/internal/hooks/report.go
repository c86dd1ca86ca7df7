//go:build go1.22

package hooks

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// Report tells OnError of an error, if there is one, that no caller will receive. It calls the error's methods, which
// are the user's code and may panic, so the caller must hold no slot or object whose release it has not deferred.
func (r *Runner) Report(err error) {
	if err == nil || r.Factory.OnError == nil {
		return
	}

	if isNews := !errors.Is(err, api.ErrThingPoolDiscard); isNews {
		r.Factory.OnError(err)
	}
}

// ReportLeak tells OnLeak, or else OnError, or else the log.
func (r *Runner) ReportLeak(leak api.ThingPoolLeak) {
	if r.Factory.OnLeak != nil {
		r.Factory.OnLeak(leak)
		return
	}

	err := fmt.Errorf("ThingPool: a loan has lasted %v, past LeakAfter. It began at\n%s", leak.Age, leak.Stack)
	if r.Factory.OnError != nil {
		r.Factory.OnError(err)
	} else {
		log.Print(err)
	}
}

// afterClose is the error of a hook whose context Close has ended. If it is that cancellation, it is no news.
// Only Is looks inside it, which Report calls once the object has been destroyed.
type afterClose struct{ err error }

func (e afterClose) Error() string { return e.err.Error() }
func (e afterClose) Unwrap() error { return e.err }

func (e afterClose) Is(target error) bool {
	return target == api.ErrThingPoolDiscard && errors.Is(e.err, context.Canceled)
}
