package storm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/poolgen/poolgen/tests/thing"
)

// failureCounts counts the borrows that got no object. A borrow may be in more than one.
type failureCounts struct {
	refused, shed, pastMaxWait atomic.Uint64
	afterWait                  atomic.Uint64
	mayBeTimeouts              atomic.Uint64 // it crashed, or it waited and MaxWait or its context ended
}

// A borrowing is a call, from its start until it has an object or an error.
type borrowing struct {
	*call
	key       *key
	goroutine string
	hasEnded  bool
}

func (k *key) beginBorrow(ctx context.Context) *borrowing {
	b := &borrowing{call: callOf(ctx), key: k}
	b.borrows = true

	if b.mayLeave() {
		b.goroutine = goroutine()
		k.borrowers.Store(b.goroutine, b.call)
	}

	return b
}

func (b *borrowing) end(err error) {
	k := b.key
	b.hasEnded = true

	if b.mayLeave() {
		k.borrowers.Delete(b.goroutine)
		k.checkLeftInTime(b.call)
	}

	if err != nil {
		k.expect("a borrow", err, thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed)
		k.judgeFailure(b.call, err)
	}
}

func (b *borrowing) endIfCrashed() {
	if !b.hasEnded {
		b.key.failures.mayBeTimeouts.Add(1)
		b.end(nil)
	}
}

// expect checks that err is nil, a hook's, a context's or one of those allowed.
func (s *storm) expect(call string, err error, allowed ...error) {
	isAllowed := slices.ContainsFunc(allowed, func(target error) bool { return errors.Is(err, target) })

	if err != nil && !isAllowed && !isCausedByStorm(err) {
		s.t.Errorf("%s gave an error that it should not: %v", call, err)
	}
}

// judgeFailure checks that the pool had reason to fail a borrow, and counts it.
func (k *key) judgeFailure(c *call, err error) {
	counts, now, text := &k.failures, k.now(), err.Error()
	_, isOfHook := errors.AsType[*thing.ThingPoolHookError](err)

	_, report, hasWaited := strings.Cut(text, " (waited ")
	if hasWaited {
		counts.afterWait.Add(1)
		k.checkCounts(c, text, report)
	}

	switch {
	case errors.Is(err, thing.ErrThingPoolTimeout) && errors.Is(err, context.DeadlineExceeded):
		counts.shed.Add(1)

		if hasUsedAFifth := 5*(now-c.beganAt) >= c.endsAt-c.beganAt; !c.hasDeadline || !hasUsedAFifth {
			k.t.Errorf("a borrow was shed at %v, with no deadline or nearly all of its time left: %+v", now, *c)
		}

	case errors.Is(err, thing.ErrThingPoolTimeout):
		counts.pastMaxWait.Add(1)
		counts.mayBeTimeouts.Add(1)

	case errors.Is(err, thing.ErrThingPoolExhausted):
		if !hasWaited {
			counts.refused.Add(1)
		}

	case strings.HasPrefix(text, "ThingPool: backing off"):
		if !isOfHook || !k.configsSince(c.beganAt).some(heedsFailures) {
			k.t.Errorf("a borrow failed with no rule to back off by, or without the last make's error: %v", err)
		}

	case isOfContext(err) && !isOfHook:
		if hasWaited {
			counts.mayBeTimeouts.Add(1)
		}

		if now < c.endsAt {
			k.t.Errorf("a borrow failed before its context had ended: %v", err)
		}
	}
}

var (
	countPattern    = regexp.MustCompile(`(-?\d+) (active|idle|making|destroying|in an idle test|waiting)`)
	maxTotalPattern = regexp.MustCompile(`^ThingPool: exhausted under MaxTotal (\d+): MaxWait passed`)
)

// checkCounts checks that the report of a wait, with which an error's text ends, accounts for the slots.
func (k *key) checkCounts(c *call, text, report string) {
	slots, waiting := 0, 0
	for _, match := range countPattern.FindAllStringSubmatch(report, -1) {
		switch n, _ := strconv.Atoi(match[1]); {
		case n < 0:
			k.t.Errorf("a count is negative: %s", text)
		case match[2] == "waiting":
			waiting = n
		default:
			slots += n
		}
	}

	isOfAllKeys := strings.Contains(report, "over all keys")
	limit := maxActive
	if isOfAllKeys {
		limit = maxTotal
	}

	// A cap that was lowered may take any time to be met.
	if _, most := span(k.configsSince(0), limit); waiting == 0 || slots > most && !k.grows {
		k.t.Errorf("the counts leave out the borrower, or pass the cap of %d: %s", most, text)
	}

	// Only a borrow that MaxWait ends is sure to fail at the moment of its counts.
	if match := maxTotalPattern.FindStringSubmatch(text); match != nil {
		if named, _ := strconv.Atoi(match[1]); !isOfAllKeys || slots < named {
			k.t.Errorf("the counts do not fill MaxTotal: %s", text)
		}
	}

	if strings.HasPrefix(text, thing.ErrThingPoolTimeout.Error()) {
		if least, _ := span(k.configsSince(c.beganAt), maxActive); isOfAllKeys || slots < least {
			k.t.Errorf("the counts do not fill MaxActive %d: %s", least, text)
		}
	}
}
