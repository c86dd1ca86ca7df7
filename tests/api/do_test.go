package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const (
	doKept      = "make 1, activate 1, passivate 1"
	doDestroyed = "make 1, activate 1, destroy 1"
)

// hidingError shows its cause only to errors.As.
type hidingError struct{ cause error }

func (e hidingError) Error() string      { return "hidden" }
func (e hidingError) As(target any) bool { return errors.As(e.cause, target) }

func TestDoJudgesTheObjectByTheErrorOfUse(t *testing.T) {
	for name, tc := range map[string]struct {
		err   error
		calls string
	}{
		"a socket's deadline":       {&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}, doDestroyed},
		"a socket, with no timeout": {&net.OpError{Op: "write", Err: rig.ErrScripted}, doDestroyed},
		"the system":                {syscall.EPIPE, doDestroyed},
		"another deadline":          {context.DeadlineExceeded, doDestroyed},
		"another cancellation":      {fmt.Errorf("query: %w", context.Canceled), doDestroyed},
		"wrapped":                   {fmt.Errorf("query: %w", os.ErrDeadlineExceeded), doDestroyed},
		"joined":                    {errors.Join(io.EOF, os.ErrDeadlineExceeded), doDestroyed},
		"behind As":                 {hidingError{os.ErrDeadlineExceeded}, doDestroyed},
		"EOF":                       {io.EOF, doKept},
		"the server's refusal":      {fmt.Errorf("query: %w", rig.ErrScripted), doKept},
		"another pool's MaxWait":    {thing.ErrThingPoolTimeout, doKept},
	} {
		t.Run(name, func(t *testing.T) {
			rig.PlainAndKeyed(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
				err := r.Do(t.Context(), func(*thing.Thing) error { return tc.err })

				assert.Equal(t, tc.err, err)
				r.WantCalls(tc.calls)
				r.WantReports()
				assert.Equal(t, r.Stats().Destroyed, r.Stats().DestroyedInvalidated)
			})
		})
	}
}

// lateContext has a deadline, and does not notice when it passes.
type lateContext struct {
	context.Context
	deadline time.Time
}

func (c lateContext) Deadline() (time.Time, bool) { return c.deadline, true }

func TestDoDestroysTheObjectIfUseFailsOnceItsContextHasEnded(t *testing.T) {
	contexts := map[string]func(t *testing.T) context.Context{
		"cancelled": func(t *testing.T) context.Context {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			return ctx
		},
		"past its deadline": func(t *testing.T) context.Context {
			return lateContext{t.Context(), time.Now().Add(time.Second)}
		},
	}
	outcomes := map[string]struct {
		takes time.Duration
		err   error
		calls string
	}{
		"fails then":    {time.Second, io.EOF, doDestroyed},
		"fails before":  {time.Second - 1, io.EOF, doKept},
		"succeeds then": {time.Second, nil, doKept},
	}

	for kind, newContext := range contexts {
		for outcome, tc := range outcomes {
			t.Run(kind+"/"+outcome, func(t *testing.T) {
				rig.PlainAndKeyed(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
					err := r.Do(newContext(t), func(*thing.Thing) error {
						rig.Pass(tc.takes)
						return tc.err
					})

					assert.Equal(t, tc.err, err)
					r.WantCalls(tc.calls)
				})
			})
		}
	}
}

func TestDoAllocatesNothingForAPlainError(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{})
	var err error

	allocations := testing.AllocsPerRun(100, func() {
		err = p.Do(t.Context(), func(*thing.Thing) error { return io.EOF })
	})

	require.Equal(t, io.EOF, err)
	assert.Zero(t, allocations)
}
