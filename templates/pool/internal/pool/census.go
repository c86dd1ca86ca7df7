//go:build go1.22

package pool

import (
	"fmt"
	"strings"
	"time"
)

// A census says what every slot is taken for, and how many borrowers wait. It is for the text of an error.
type census struct {
	active, idle, making, destroying, testing int32
	waiting                                   int32 // the borrower itself included

	isOfAllKeys bool
	mayBeIdle   bool // some of the active. To tell would take a pass over all keys
}

// censusLocked counts the core's slots, or those of all keys if MaxTotal is what holds its borrowers up.
func (c *Core) censusLocked() census {
	isAtMaxActive := c.slots.Taken() >= c.settings.Load().slotLimit
	if c.keyed != nil && !isAtMaxActive && c.keyed.exhausted() != nil {
		return c.keyed.censusOfAll()
	}

	idle := c.store.Idle() // which is zero while anyone waits, but for a borrower that is out of time: see ask
	making := c.makingLocked()
	testing := c.store.Hidden()

	return census{
		active:     int32(c.slots.Taken() - idle - making - c.destroys.condemned - testing),
		idle:       int32(idle),
		making:     int32(making),
		destroying: int32(c.destroys.condemned),
		testing:    int32(testing),
		waiting:    int32(c.waiters.Len()),
	}
}

// String leaves out the rarer counts where they are zero.
func (n census) String() string {
	var text strings.Builder

	state := "active"
	if n.mayBeIdle {
		state = "active or idle"
	}
	fmt.Fprintf(&text, "%d %s, %d waiting", n.active, state, n.waiting)

	addIfAny := func(count int32, state string) {
		if count > 0 {
			fmt.Fprintf(&text, ", %d %s", count, state)
		}
	}
	addIfAny(n.idle, "idle")
	addIfAny(n.making, "making")
	addIfAny(n.destroying, "destroying")
	addIfAny(n.testing, "in an idle test")

	if n.isOfAllKeys {
		text.WriteString(", over all keys")
	}

	return text.String()
}

// A waitReport is how long a borrower has waited, and how things stood when its last wait ended.
type waitReport struct {
	hasWaited bool
	waited    time.Duration
	endedAt   time.Duration
	census    census // none is taken for a wait that ends in a loan
}

// addTo adds the report to the error of a borrow, if that has waited.
func (r *waitReport) addTo(err error) error {
	if !r.hasWaited {
		return err
	}

	return fmt.Errorf("%w (waited %v; %v)", err, r.waited, r.census)
}
