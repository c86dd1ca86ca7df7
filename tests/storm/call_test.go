package storm

import (
	"context"
	"runtime"
	"strings"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
)

// These are how long a make goes on after its borrower has left.
const (
	makeGrace  = 10 * time.Second // where there is no MakeTimeout
	leastGrace = time.Second      // if it gives way to a waiter
)

// A call is one call of the pool that takes a context. It is a value of that context, so hooks know whom they run for.
type call struct {
	beganAt, endsAt time.Duration // the second is of its context, and may be never
	hasDeadline     bool
	borrows         bool

	// What had happened before it began.
	wasClosed bool
	retires   uint64

	heldUntil time.Duration // by a hook that it had to stay for. Only its own goroutine touches this
}

type callKey struct{}

// callOf returns nil for the context of no call.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (c *call) isBorrow() bool { return c != nil && c.borrows }

// mayLeave reports whether c is a borrow whose context can end.
func (c *call) mayLeave() bool { return c.isBorrow() && c.endsAt != never }

// newCall returns a context that has ended, will end, or, unless it must, never does.
func (k *key) newCall(d rig.Dice, mustEnd bool) (context.Context, context.CancelFunc) {
	c := &call{beganAt: k.now(), endsAt: never, wasClosed: k.isClosed.Load(), retires: k.retiresEnded.Load()}
	ctx := context.WithValue(context.Background(), callKey{}, c)
	after := delay(d)

	switch n := d(4); {
	case d.OneIn(16):
		c.endsAt, c.hasDeadline = c.beganAt, true
		return context.WithTimeout(ctx, 0)

	case n == 0:
		c.endsAt = c.beganAt + after
		ctx, cancel := context.WithCancel(ctx)
		time.AfterFunc(after, cancel)

		return ctx, cancel

	case n == 1 || mustEnd:
		c.endsAt, c.hasDeadline = c.beganAt+after, true
		return context.WithTimeout(ctx, after)
	}

	return ctx, func() {}
}

// goroutine names the calling goroutine.
func goroutine() string {
	var stack [32]byte // it begins "goroutine 18 [running]:"
	length := runtime.Stack(stack[:], false)

	return strings.Fields(string(stack[:length]))[1]
}

// excuseBorrower ends a hook. If that has taken time in a borrower's goroutine, and rightly so, the borrower may be late.
func (s *storm) excuseBorrower(ctx context.Context, hook string, began time.Duration) {
	if s.now() == began || hook == "make" {
		return
	}

	found, isInBorrower := s.borrowers.Load(goroutine())
	if !isInBorrower {
		return
	}
	c := found.(*call)

	isCheckForLoan := hook != "destroy" && callOf(ctx) == c
	if leastTimeout, _ := span(s.configsSince(c.beganAt), hookTimeout); isCheckForLoan && leastTimeout > 0 {
		return
	}

	c.heldUntil = s.now()
}

// checkLeftInTime follows the end of a borrow, with an object or without.
func (s *storm) checkLeftInTime(c *call) {
	if now := s.now(); now > max(c.endsAt, c.heldUntil) {
		s.t.Errorf("a borrow that began at %v stayed until %v, though its context ended at %v", c.beganAt, now, c.endsAt)
	}
}

// makeMayLastUntil returns the bounds of the instant at which the context of a borrower's make must end.
func (s *storm) makeMayLastUntil(c *call, began time.Duration) (earliest, latest time.Duration) {
	leftAndClosedAt := max(c.endsAt, s.closingAt.get())

	return span(s.configsSince(began), func(under config) time.Duration {
		if limit := under.PerKey.MakeTimeout; limit > 0 {
			return min(began+limit, leftAndClosedAt)
		}

		return min(c.endsAt+makeGrace, leftAndClosedAt)
	})
}

// checkMakeWasNotCutShort follows a borrower's make, which must outlive the borrower.
func (k *key) checkMakeWasNotCutShort(ctx context.Context, c *call, began time.Duration) {
	if ctx.Err() == nil {
		return
	}

	earliest, _ := k.makeMayLastUntil(c, began)

	// The last of a key's makes gives way only to another key.
	looksLostAt := c.endsAt + leastGrace
	if k.makes.anotherRanSince(looksLostAt) || k.configsSince(looksLostAt).some(isCapped) {
		earliest = min(earliest, looksLostAt)
	}

	if k.now() < earliest {
		k.t.Errorf("a make that began at %v had until %v, and was cut short by %v", began, earliest, k.now())
	}
}

// checkCheckWasNotCutShort follows activate or validate for a borrower, which under HookTimeout must outlive it.
func (s *storm) checkCheckWasNotCutShort(ctx context.Context, c *call, began time.Duration) {
	if ctx.Err() == nil {
		return
	}

	leastTimeout, _ := span(s.configsSince(c.beganAt), hookTimeout)
	leftAndClosedAt := max(c.endsAt, s.closingAt.get())

	if earliest := min(began+leastTimeout, leftAndClosedAt); s.now() < earliest {
		s.t.Errorf("a check that began at %v had until %v, and was cut short by %v", began, earliest, s.now())
	}
}
