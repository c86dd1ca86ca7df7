package load

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// A Floor is the least that poolgen must do in a case. A zero field asks nothing.
type Floor struct {
	Share        float64
	Dials        int
	CallsPerDial int
	Recovery     time.Duration
	Impatient    int  // this many calls fail with their context's error, and none is kept past its deadline
	ClosesAll    bool // no connection is left when the pool has lingered
}

// String lists what the floor asks.
func (f Floor) String() string {
	var asks []string
	add := func(asked bool, format string, args ...any) {
		if asked {
			asks = append(asks, fmt.Sprintf(format, args...))
		}
	}

	add(f.Share > 0, "%s served", Percent(f.Share))
	add(f.Dials > 0, "dials ≤ %d", f.Dials)
	add(f.CallsPerDial > 0, "%d calls to a dial", f.CallsPerDial)
	add(f.Recovery > 0, "back within %v", f.Recovery)
	add(f.Impatient > 0, "no call late")
	add(f.ClosesAll, "none left open")

	return strings.Join(asks, ", ")
}

// Misses says how a result falls short of the plan's floor. In any plan, a pool
// must also keep to its cap, and close its connections when it is closed.
func (p Plan) Misses(r Result) (misses []string) {
	add := func(missed bool, format string, args ...any) {
		if missed {
			misses = append(misses, fmt.Sprintf(format, args...))
		}
	}

	f := p.Floor
	add(r.Share < f.Share, "served %s, under %s", Percent(r.Share), Percent(f.Share))
	add(f.Dials > 0 && r.Dials > f.Dials, "%d dials, over %d", r.Dials, f.Dials)
	add(r.Dials*f.CallsPerDial > r.Calls, "%d dials for %d calls, over 1 in %d", r.Dials, r.Calls, f.CallsPerDial)
	add(f.ClosesAll && r.Open > 0, "%d connections still open", r.Open)

	if f.Recovery > 0 {
		add(r.Recovery == 0, "never served again")
		add(r.Recovery > f.Recovery, "served again after %v, over %v", r.Recovery, f.Recovery)
	}

	if f.Impatient > 0 {
		add(r.Expired != f.Impatient, "%d calls got their context's error, not %d", r.Expired, f.Impatient)
		add(r.Overrun > 0, "a call ended %v late", r.Overrun)
		add(r.LentLate > 0, "%d calls were lent a connection too late", r.LentLate)
	}

	add(r.Peak > p.Settings.Slots(), "%d connections at once, over %d", r.Peak, p.Settings.Slots())
	add(r.Leaked != 0, "%d connections outlived the pool", r.Leaked)

	return misses
}

// Percent gives a share as in "99.9%". It rounds down, so that "100%" means all.
func Percent(share float64) string {
	const slack = 1e-9 // so that a share such as 0.29, which is stored a little low, is not rounded down
	tenths := math.Floor(share*1000 + slack)

	return fmt.Sprintf("%g%%", tenths/10)
}
