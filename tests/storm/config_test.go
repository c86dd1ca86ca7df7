package storm

import (
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func (s *storm) drawConfig(d rig.Dice) config {
	c := config{PerKey: rig.RandomConfig(d, tick), MaxTotal: -1}
	s.complete(d, &c)

	return c
}

// complete draws MaxTotal, and keeps a storm that does not grow from doing so.
func (s *storm) complete(d rig.Dice, c *config) {
	if s.isKeyed() {
		c.MaxTotal = rig.OneOf(d, s.maxTotals...)
	}

	if !s.grows && isSetToGrow(*c) {
		c.PerKey.WhenExhausted = thing.ThingPoolBlock
	}
}

func (s *storm) reconfigureAtRandom(d rig.Dice) {
	isInvalid := d.OneIn(8)

	err := s.reconfigure(func(c *config) {
		if s.isCalm.Load() {
			return
		}

		rig.RandomEdit(d, tick, &c.PerKey)
		s.complete(d, c)
		if isInvalid {
			c.PerKey.MaxWaiters = -1
		}
	})

	if left := s.pool.Config(); err != nil && !isInvalid || left.PerKey.MaxWaiters < 0 {
		s.t.Errorf("Reconfigure gave %v, and left %+v", err, left)
	}
}

func (s *storm) mustReconfigure(edit func(*config)) { require.NoError(s.t, s.reconfigure(edit)) }

func (s *storm) reconfigure(edit func(*config)) error {
	return s.pool.Reconfigure(func(c *config) {
		s.configs.noteEnd(*c, s.now())
		edit(c)
	})
}

// A configHistory holds each config that may have been replaced, in order of the instant of that.
type configHistory struct {
	mu      sync.Mutex
	configs []config
	endedAt []time.Duration
}

func (h *configHistory) noteEnd(c config, now time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()

	h.configs = append(h.configs, c)
	h.endedAt = append(h.endedAt, now)
}

// configs are those that a call may have gone by. A rule binds it only if it holds under them all.
type configs []config

// configsSince returns every config that has been in force at the given instant, or later.
func (s *storm) configsSince(at time.Duration) configs {
	current := s.pool.Config() // first, as one that is replaced after this is in the history by then

	h := &s.configs
	h.mu.Lock()
	defer h.mu.Unlock()

	first, _ := slices.BinarySearch(h.endedAt, at)

	return append(configs{current}, h.configs[first:]...)
}

func (cs configs) some(holds func(config) bool) bool { return slices.ContainsFunc(cs, holds) }

func (cs configs) all(holds func(config) bool) bool {
	return !cs.some(func(c config) bool { return !holds(c) })
}

// span returns the least and the greatest value of a setting.
func span[T int | time.Duration](cs configs, setting func(config) T) (least, most T) {
	least, most = setting(cs[0]), setting(cs[0])
	for _, c := range cs {
		least, most = min(least, setting(c)), max(most, setting(c))
	}

	return least, most
}

func maxActive(c config) int             { return rig.Limit(c.PerKey.MaxActive) }
func maxTotal(c config) int              { return rig.Limit(c.MaxTotal) }
func makeBackoff(c config) time.Duration { return c.PerKey.MakeBackoff }
func hookTimeout(c config) time.Duration { return c.PerKey.HookTimeout }

func backsOff(c config) bool    { return c.PerKey.MakeBackoff > 0 }
func isSetToGrow(c config) bool { return c.PerKey.WhenExhausted == thing.ThingPoolGrow }
func isCapped(c config) bool    { return c.MaxTotal >= 0 }

// heedsFailures reports whether a failed make has a bearing on the next.
func heedsFailures(c config) bool { return backsOff(c) || isCapped(c) }

// alwaysHeedFailures needs one rule to hold throughout, as a key of a crowd may get a new MaxTotal before the rest.
func (cs configs) alwaysHeedFailures() bool { return cs.all(backsOff) || cs.all(isCapped) }
