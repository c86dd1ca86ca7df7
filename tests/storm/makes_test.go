package storm

import (
	"context"
	"sync"
	"time"
)

const (
	mostDoublings = 6           // so the first pause is a 64th of MakeBackoff
	failureMemory = time.Minute // of a key that holds nothing
)

// A makeHistory is how the makes of one key have gone.
//
// The pool hears of a make's end after the storm does. So of two things at one instant, either may have come first.
type makeHistory struct {
	mu sync.Mutex

	begun, running    int
	succeeded, failed uint64
	took              time.Duration
	longest           time.Duration // of those that succeeded
	lastEndedAt       time.Duration
	errands           []context.Context // of the makes that have ended since the last stop, if borrowers could leave them

	wasCleared bool
	clearedAt  time.Duration // of the last success or Remove, either of which has the pool forget a failure

	streak       int             // no fewer than the failures that the pool remembers in a row
	failedAt     time.Duration   // of the last, if there is a streak
	sureFailures []time.Duration // the instants of those that it must remember
}

// beginMake checks that the pool may make now, and returns the number of the make.
func (k *key) beginMake(c *call) int {
	now := k.now()

	// A make that was admitted before Close may begin just after it, but no time can pass.
	if closingAt := k.closingAt.get(); now > closingAt {
		k.t.Errorf("a make began %v after Close", now-closingAt)
	}

	k.takeSlot(c)

	h := &k.makes
	h.mu.Lock()
	defer h.mu.Unlock()

	k.checkBackOffLocked(now)
	h.begun++
	h.running++

	return h.begun
}

// checkBackOffLocked checks a make that is about to begin against the failures before it.
func (k *key) checkBackOffLocked(now time.Duration) {
	h := &k.makes

	failedAt, hasFailed := h.sureFailureBeforeLocked(now)
	if !hasFailed {
		return
	}

	// A key that is under neither rule, even for a moment, may be forgotten with its failure.
	if k.isKeyed() && !k.configsSince(failedAt).alwaysHeedFailures() {
		return
	}

	admittedUnder := k.configsSince(now)
	isOneAtATime := admittedUnder.all(backsOff) || !k.grows && admittedUnder.alwaysHeedFailures()
	if isOneAtATime && h.running > 0 {
		k.t.Errorf("%s: a make began at %v beside %d others, after a failure at %v", k.name, now, h.running, failedAt)
	}

	leastBackoff, _ := span(admittedUnder, makeBackoff)
	shortestPause := leastBackoff >> mostDoublings / 2 // jitter takes off up to half
	if paused := now - h.sureFailures[len(h.sureFailures)-1]; paused < shortestPause {
		k.t.Errorf("%s: a make began %v after a failure, under MakeBackoff %v", k.name, paused, leastBackoff)
	}
}

func (k *key) endMake(ctx context.Context, began time.Duration, succeeded bool) {
	now, c := k.now(), callOf(ctx)
	if c.isBorrow() {
		k.checkMakeWasNotCutShort(ctx, c, began)
	}

	if !succeeded {
		k.addSlots(-1)
	}

	h := &k.makes
	h.mu.Lock()
	defer h.mu.Unlock()

	h.running--
	h.took += now - began
	h.lastEndedAt = now
	if c.mayLeave() {
		h.errands = append(h.errands, ctx)
	}

	if succeeded {
		h.succeeded++
		h.longest = max(h.longest, now-began)
		h.clearLocked(now)
		return
	}

	mayHaveBeenCancelled := c != nil && !c.borrows && !c.hasDeadline && c.endsAt <= now
	h.failLocked(now, !mayHaveBeenCancelled)
}

func (h *makeHistory) failLocked(now time.Duration, mustBeRemembered bool) {
	clearedJustNow := h.wasCleared && h.clearedAt == now
	if !h.mayBeFailingLocked() && !clearedJustNow {
		h.streak = 0
	}

	h.failed++
	h.streak++
	h.failedAt = now

	if mustBeRemembered && !clearedJustNow {
		h.sureFailures = append(h.sureFailures, now)
	}
}

// anotherRanSince reports whether a make other than the caller's has been running at an instant, or later.
func (h *makeHistory) anotherRanSince(at time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()

	return h.running > 1 || h.lastEndedAt >= at
}

func (h *makeHistory) clear(now time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()

	h.clearLocked(now)
}

func (h *makeHistory) clearLocked(now time.Duration) {
	h.wasCleared, h.clearedAt = true, now
	h.sureFailures = nil
}

// sureFailureBeforeLocked returns the latest failure before now, if the pool must still remember it.
func (h *makeHistory) sureFailureBeforeLocked(now time.Duration) (at time.Duration, ok bool) {
	for i := len(h.sureFailures) - 1; i >= 0; i-- {
		if at := h.sureFailures[i]; at < now {
			return at, now-at < failureMemory
		}
	}

	return 0, false
}

// mayBeFailingLocked reports whether the pool may take the last make for a failure.
func (h *makeHistory) mayBeFailingLocked() bool { return h.streak > 0 && h.failedAt >= h.clearedAt }

// A makeSummary is a makeHistory at a stop.
type makeSummary struct {
	running           int
	succeeded, failed uint64
	took, longest     time.Duration
	errands           []context.Context

	mayBeFailing, mayBePausing bool
	isSurelyFailing            bool
	surelyFailedAt             time.Duration
}

// summarize takes the errands out of h.
func (h *makeHistory) summarize(now, backoff time.Duration) makeSummary {
	h.mu.Lock()
	defer h.mu.Unlock()

	sum := makeSummary{
		running: h.running, succeeded: h.succeeded, failed: h.failed,
		took: h.took, longest: h.longest, errands: h.errands,
	}
	h.errands = nil

	sum.surelyFailedAt, sum.isSurelyFailing = h.sureFailureBeforeLocked(now)
	sum.mayBeFailing = h.mayBeFailingLocked()

	if sum.mayBeFailing {
		longestPause := backoff >> (mostDoublings - min(h.streak-1, mostDoublings))
		sum.mayBePausing = now < h.failedAt+longestPause
	}

	return sum
}
