//go:build go1.22

package api

import "time"

// ThingPoolStats is a snapshot of a pool. It is exact while no call is running, and close at other times; the
// totals never go down. The Stats of different pools convert to one another.
type ThingPoolStats struct {
	Active, Idle, Waiting int // objects on loan, objects at rest, and borrowers in the queue
	Making, Destroying    int // makes that are running, and objects whose destroy is running or has yet to begin
	Peak                  int // the most objects that have existed at once

	// Totals since the pool was created.
	Borrowed, Made, MakeFailed, Destroyed, Detached uint64

	MakeTime time.Duration // the sum of the ended makes, failed ones included
	Refused  uint64        // borrows that failed as exhausted, without a wait

	Waits    uint64        // borrows that queued, for a return, a slot or a background make
	Timeouts uint64        // waits that MaxWait or their context ended
	Shed     uint64        // waits that the pool ended, as their contexts had too little time left for a loan
	WaitTime time.Duration // the sum of the ended waits

	// WaitBuckets counts the ended waits by length. Bucket i goes up to 4^i µs, and the last has all that are longer.
	// Only the first wait of a borrow counts.
	WaitBuckets [14]uint64

	// These add up to Destroyed.
	DestroyedBad         uint64 // a hook failed, panicked or gave ErrThingPoolDiscard
	DestroyedInvalidated uint64 // Invalidate, Do
	DestroyedEvicted     uint64 // idle too long
	DestroyedExpired     uint64 // MaxLifetime
	DestroyedSurplus     uint64 // over MaxIdle or a lowered MaxActive
	DestroyedCleared     uint64 // Clear, Retire, Close
}
