package storm

import (
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

// takeSlot counts a make that begins, and checks it against the caps. No time has passed since it was admitted.
func (k *key) takeSlot(c *call) {
	own, all := k.addSlots(1)
	k.growth.note(all, k.mayGrowBesideIdle(c))

	if k.grows {
		return
	}

	admittedUnder := k.configsSince(k.now())
	if _, limit := span(admittedUnder, maxActive); own > limit {
		k.t.Errorf("%s: %d objects are live under MaxActive %d", k.name, own, limit)
	}
	if _, limit := span(admittedUnder, maxTotal); all > limit {
		k.t.Errorf("%d objects are live under MaxTotal %d", all, limit)
	}
}

// mayGrowBesideIdle reports whether c destroys nothing to make room, and so under grow passes MaxTotal whatever is idle.
// That goes for Add, and for a borrower whose MaxWait has passed as it tried bad objects.
func (s *storm) mayGrowBesideIdle(c *call) bool {
	if c == nil {
		return false
	}

	return s.configsSince(c.beganAt).some(func(under config) bool {
		maxWait := under.PerKey.MaxWait
		isOutOfTime := maxWait > 0 && s.now()-c.beganAt >= maxWait

		return isSetToGrow(under) && (!c.borrows || isOutOfTime)
	})
}

// checkPeak checks that Peak is no less than the objects that exist, and no more than the caps have allowed.
func (s *storm) checkPeak(at *stop) {
	assert.GreaterOrEqual(s.t, at.stats.Peak, at.live-at.stats.Making, "Peak")

	limit := maxActive
	if s.isKeyed() {
		limit = maxTotal
	}

	if _, most := span(s.configsSince(0), limit); !s.grows {
		assert.LessOrEqual(s.t, at.stats.Peak, most, "Peak")
	}
}

// A growthWatch follows the live slots of all keys, from one stop to the next.
type growthWatch struct {
	mu            sync.Mutex
	since         time.Duration
	atFirst, most int
	isExcused     bool // a make has begun that may grow beside an idle object
}

func (w *growthWatch) note(live int, isExcused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()

	w.most = max(w.most, live)
	w.isExcused = w.isExcused || isExcused
}

// checkGrowth checks that Get and grow have not passed MaxTotal beside an object that was idle from stop to stop.
func (s *storm) checkGrowth(at *stop) {
	w := &s.growth
	w.mu.Lock()
	defer w.mu.Unlock()

	_, limit := span(s.configsSince(w.since), maxTotal)
	hasGrown := w.most > max(limit, w.atFirst) && !w.isExcused

	wasLeftAlone := func(o *object) bool { return o.leftAt.get() < w.since }

	for _, k := range at.keys {
		if hasGrown && k.surelyIdle(wasLeftAlone) > 0 {
			s.t.Errorf("the pool grew from %d objects to %d under MaxTotal %d, while %s had an idle one",
				w.atFirst, w.most, limit, k.name)
		}
	}

	w.since, w.atFirst, w.most = at.now, at.live, at.live
	w.isExcused = false
}
