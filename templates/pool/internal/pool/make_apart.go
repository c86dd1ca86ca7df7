//go:build go1.22

package pool

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// makeGrace is how long a make goes on after its borrower has left, where there is no MakeTimeout.
const makeGrace = 10 * time.Second

// errBorrowerLeft never reaches the user, who gets the context's error.
var errBorrowerLeft = errors.New("ThingPool: the borrower has left")

// makeOwn fills the slot that b holds. If that fails or crashes, it frees the slot.
//
// A make that b's context could cut short is an errand. Were it cut short, a server that takes longer to dial than
// its callers will wait would never be reached at all.
func (b *borrower) makeOwn() (*Object, error) {
	c := b.core
	s := c.settings.Load()

	if b.done == nil || !s.makeTakesContext {
		return c.makeObject(b.caller(), s)
	}

	// A hook may heed only the deadline of its context, as by giving it to a socket. So the grace shows there too.
	var limit, grace time.Duration
	if s.MakeTimeout == 0 {
		grace = makeGrace

		if b.endsAt != tasks.Never {
			limit = tasks.Later(minmax.Max(b.endsAt-c.now(), 0), makeGrace)
		}
	}

	var o *Object
	e := &errand{
		borrowerDone: b.done,
		work: func(by hooks.Caller) (err error) {
			o, err = c.makeObject(by, s)
			return err
		},
		finishAlone: func(err error) {
			if err != nil {
				c.reportMakeError(err)
				return
			}

			_ = c.takeIn(c.itself(), c.settings.Load(), o) // OnError has been told
		},
	}

	switch err := c.awaitErrand(b.ctx, e, limit, grace); {
	case err == nil:
		return o, nil
	case hasLeft(err):
		return nil, c.makes.explain(b.ctx.Err())
	default:
		return nil, err
	}
}

// hasLeft reports whether err is errBorrowerLeft. It calls no method of err, which could be the user's code.
func hasLeft(err error) bool {
	return err == errBorrowerLeft //nolint:errorlint // it is never wrapped
}

// reportMakeError tells OnError of a make that failed with no borrower to hear of it.
func (c *Core) reportMakeError(err error) {
	// After Close, a failure is no news. And the errand tells of a crash, with its cause.
	if !c.isClosed() && !errors.Is(err, errThingPoolCrashed) {
		c.hooks.Report(err)
	}
}
