//go:build go1.22

package waiters

import "time"

// A convoy is a queue that feeds itself. Each goroutine hands its object to the first waiter, comes straight back for
// another, and has to queue, so every loan costs a wait though there may be objects enough. If each yields its
// processor once before it comes back, the queue drains, and nobody overtakes.
//
// That is a waste if the pool is really too small, so the attempts grow rarer for as long as they fail.
type convoy struct {
	lastHandOver time.Duration

	// These count quick hand-overs, since the queue was last empty.
	handOvers   int
	nextAttempt int // the next attempt begins once handOvers is past this
	yieldsLeft  int // of the present attempt
}

const (
	convoyPace    = 20 * time.Microsecond // hand-overs that are further apart mean that loans are long
	convoyRounds  = 2                     // an attempt lasts for so many rounds of the queue
	convoyBackoff = 4                     // the next one waits for so many rounds, and so many times the convoy's age
	convoyMaxAge  = 1 << 16               // in hand-overs. The age then starts again, so attempts never stop
)

// NoteHandOver records that a waiter has just been given an object. It reports whether the giver should yield.
func (q *Queue) NoteHandOver(now time.Duration) (shouldYield bool) {
	c := &q.convoy

	isQuick := now-c.lastHandOver <= convoyPace
	c.lastHandOver = now
	if !isQuick || q.length == 0 {
		return false
	}

	c.handOvers++
	if c.handOvers > c.nextAttempt {
		age := c.handOvers % convoyMaxAge
		c.yieldsLeft = convoyRounds * q.length
		c.nextAttempt = c.handOvers + convoyBackoff*(q.length+age)
	}

	if c.yieldsLeft == 0 {
		return false
	}
	c.yieldsLeft--

	return true
}

// end follows the emptying of the queue.
func (c *convoy) end() { *c = convoy{lastHandOver: c.lastHandOver} }
