package load

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// A Result is what one pool did under one plan.
type Result struct {
	// Share is the part of the judged calls that was served. Under [Plan.OfCapacity], it is
	// the part of the slots' time, in the window, that went on queries that were served.
	Share float64
	// P99 is the 99th percentile of the judged calls that were served, from arrival to reply. It is zero if none was.
	P99 time.Duration

	// The rest are for the whole run, with its warm-up and its background.

	Calls    int
	Expired  int           // calls that failed with context.DeadlineExceeded
	LentLate int           // calls that were lent a connection after their deadline
	Overrun  time.Duration // the most by which a call outlasted its deadline
	Recovery time.Duration // from the end of an outage to the first call served; zero if there was none

	Dials  int
	Peak   int // the most connections at once, dials included
	Open   int // connections at the end, before the pool was closed
	Leaked int // connections after that
}

// An outcome is the record of one call.
type outcome struct {
	call, query Span
	deadline    time.Duration
	background  bool
	lentLate    bool
	err         error
}

// A tally adds up the outcomes of a run.
type tally struct {
	plan Plan

	mu        sync.Mutex // guards the fields below
	totals    Result
	judged    int
	latencies []time.Duration // of the judged calls that were served
	busy      time.Duration   // the time in the window that served queries took
}

func (t *tally) add(o outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()

	took := o.call.Until - o.call.From
	isJudged := !o.background && t.plan.judged().contains(o.call.From)

	t.totals.Calls++
	if isJudged {
		t.judged++
	}
	if errors.Is(o.err, context.DeadlineExceeded) {
		t.totals.Expired++
	}
	if o.lentLate {
		t.totals.LentLate++
	}
	if o.deadline > 0 {
		t.totals.Overrun = max(t.totals.Overrun, took-o.deadline)
	}
	if o.err != nil {
		return
	}

	if isJudged {
		t.latencies = append(t.latencies, took)
	}
	t.busy += o.query.overlap(t.plan.judged())

	back := t.plan.Servers.Outage.Until
	followsOutage := back > 0 && o.call.Until > back
	if followsOutage && t.totals.Recovery == 0 {
		t.totals.Recovery = o.call.Until - back
	}
}

// result is for when every call has ended. It leaves the counts of connections to the meter.
func (t *tally) result() Result {
	result := t.totals
	served := len(t.latencies)

	if served > 0 {
		slices.Sort(t.latencies)
		result.P99 = t.latencies[served*99/100]
		result.Share = float64(served) / float64(t.judged)
	}

	if t.plan.OfCapacity {
		capacity := time.Duration(t.plan.Settings.Slots()) * t.plan.Window
		result.Share = float64(t.busy) / float64(capacity)
	}

	return result
}
