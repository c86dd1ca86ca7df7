//go:build go1.22

package waiters

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// totals are the fields of [api.ThingPoolStats] that count waits.
type totals struct {
	buckets               [len(api.ThingPoolStats{}.WaitBuckets)]uint64
	shed, timeouts, waits uint64
	waitTime              time.Duration
}

func (t *totals) countBegun(w *Waiter) {
	if !w.IsRepeat {
		t.waits++
	}
}

func (t *totals) countEnded(w *Waiter, waited time.Duration) {
	t.waitTime = tasks.Later(t.waitTime, waited)
	if w.IsRepeat {
		return
	}

	bucket := 0
	for longest := time.Microsecond; waited > longest && bucket < len(t.buckets)-1; longest *= 4 {
		bucket++
	}
	t.buckets[bucket]++
}

// CountTimeout counts a wait that MaxWait or its context cut short.
func (q *Queue) CountTimeout() { q.totals.timeouts++ }

// CountShed counts a wait that was ended early, as too little time was left.
func (q *Queue) CountShed() { q.totals.shed++ }

// Stats returns the queue's length and totals. The other fields are zero.
func (q *Queue) Stats() api.ThingPoolStats {
	return api.ThingPoolStats{
		Waiting:     q.length,
		Waits:       q.totals.waits,
		Timeouts:    q.totals.timeouts,
		Shed:        q.totals.shed,
		WaitTime:    q.totals.waitTime,
		WaitBuckets: q.totals.buckets,
	}
}
