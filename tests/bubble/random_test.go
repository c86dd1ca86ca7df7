package bubble

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// roomy is a MaxActive that a walk never reaches, so that no borrow waits for work that began in another place.
const roomy = 10_000

// A walk makes random calls on a pool, and carries its loans from place to place.
type walk struct {
	*subject
	dice rig.Dice
	held []thing.ThingPoolLease
}

func oneOfMap[V any](dice rig.Dice, m map[string]V) V {
	return m[rig.OneOf(dice, slices.Sorted(maps.Keys(m))...)]
}

func (w *walk) step(t *testing.T) {
	switch w.dice(8) {
	case 0, 1:
		w.held = append(w.held, w.borrowMany(t, w.dice(6))...)
	case 2:
		kept := w.dice(len(w.held) + 1)
		rig.ReturnAll(w.held[kept:])
		w.held = w.held[:kept]
	case 3:
		w.burst(t, rig.OneOf(w.dice, 1, 3, 40))
	case 4:
		oneOfMap(w.dice, calls).call(t, w.subject)
	case 5:
		timer := oneOfMap(w.dice, timers)
		period := rig.OneOf(w.dice, 0, 100*time.Microsecond, time.Hour)
		w.set(t, func(c *thing.ThingPoolConfig) { timer.set(c, period) })
	case 6:
		time.Sleep(200 * time.Microsecond)
	case 7:
		if key, keyed := w.Lender.(rig.OneKey); keyed {
			key.Key = rig.OneOf(w.dice, "a", "b", "c")
			w.Lender = key
		}
	}
}

func TestRandomCallsWorkInRandomPlaces(t *testing.T) {
	rig.EachSeed(t, 200, func(seed uint64) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dice := rig.Seeded(seed, 0)
			p := newSubject(t, rig.OneOf(dice, rig.OpenPlain, rig.OpenOneKey), func(c *thing.ThingPoolConfig) {
				oneOfMap(dice, settings)(c, roomy)
				oneOfMap(dice, settings)(c, roomy)
				c.MaxActive, c.MaxLifetimeJitter = roomy, 0
				c.LIFO = dice.OneIn(2)
			})
			w := &walk{subject: p, dice: dice}

			for range 12 {
				rig.OneOf[place](dice, inside, outside)(t, func(t *testing.T) {
					for range dice(8) {
						w.step(t)
					}
				})
				await(t, "an exact count of loans", func() bool { return p.NumActive() == len(w.held) }) // a timer may be at work
			}

			rig.ReturnAll(w.held)
			w.set(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TrimAfter = 0, soon })
			awaitNoneIdle(t, p)
		})
	})
}
