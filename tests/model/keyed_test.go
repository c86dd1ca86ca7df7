package model

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// TestKeyedPoolMatchesModel makes random calls of a keyed pool and of keyedModel. Each make and destroy lasts until a
// step of its own. After each step the two must agree on results, on the hooks that are running, on Keys and on Stats.
func TestKeyedPoolMatchesModel(t *testing.T) {
	rig.EachSeed(t, rig.ByRace[uint64](30, 200), func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			r := newKeyedRun(t, rig.Seeded(seed, 0))
			defer r.pool.end(t)

			for range 120 {
				r.operate()
			}
		})
	})
}

const (
	keyedTick = 5 * time.Second

	// byHand is the length of a hook that lasts until an operation ends it.
	byHand time.Duration = -1
)

// keyedRun is a keyed pool and its model, in step.
type keyedRun struct {
	t    *testing.T
	dice rig.Dice
	log  []string

	makeLength     time.Duration
	destroysAtOnce bool
	isDead         []bool // by key: its every make fails
	failEvery      int    // so many makes, on average. 0 is never

	pool    *keyedSubject
	seen    keyedTrace    // after the last step
	states  []*keyedModel // that the pool may be in, by all that it has shown
	model   *keyedModel   // the first of them
	callers int
}

func newKeyedRun(t *testing.T, d rig.Dice) *keyedRun {
	config := keyedRandomConfig(d)
	keys := 2 + d(3)

	r := &keyedRun{
		t:              t,
		dice:           d,
		makeLength:     rig.OneOf(d, 0, keyedTick/10, keyedTick/10, keyedTick, byHand, byHand),
		destroysAtOnce: d.OneIn(2),
		isDead:         make([]bool, keys),
		failEvery:      rig.OneOf(d, 0, 0, 10, 3),
		pool:           newKeyedSubject(config, keys),
		model:          newKeyedModel(config, keys),
	}
	if hasDeadHosts := d.OneIn(4); hasDeadHosts {
		for key := 1; key < keys; key++ {
			r.isDead[key] = !d.OneIn(4)
		}
	}

	r.states = []*keyedModel{r.model}
	r.log = []string{fmt.Sprintf("makes take %v, under %+v", r.makeLength, config)}

	return r
}

// keyedRandomConfig keeps the timers apart, as modelUntie does.
func keyedRandomConfig(d rig.Dice) thing.KeyedThingPoolConfig {
	const drift = 2 * time.Nanosecond

	c := thing.DefaultThingPoolConfig()
	c.MaxActive = 1 + d(4)
	c.MaxIdle = 1 + d(3)
	c.MinIdle = d(3)
	c.LIFO = d.OneIn(2)
	c.TestOnBorrow = d.OneIn(3)
	c.BackgroundDestroys = rig.OneOf(d, 0, 0, 100)
	c.MaxWait = rig.OneOf(d, 0, 0, keyedTick*5/2, keyedTick*13/2)
	c.TrimAfter = rig.OneOf(d, 0, keyedTick+drift, 4*keyedTick+drift)
	c.TimeBetweenEvictionRuns = rig.OneOf(d, 0, 0, keyedTick, 3*keyedTick)
	c.MinEvictableIdleTime = 0

	if d.OneIn(5) {
		c.WhenExhausted = rig.OneOf(d, thing.ThingPoolFail, thing.ThingPoolGrow)
	}

	return thing.KeyedThingPoolConfig{PerKey: c, MaxTotal: 1 + d(6)}
}

// take takes a step on both sides, and compares them.
func (r *keyedRun) take(name string, actual func(), predicted func(*keyedModel)) {
	actual()
	r.seen = r.pool.observe()
	r.log = append(r.log, fmt.Sprintf("%v: %s: %v", r.pool.now(), name, r.seen.Keys))

	var want keyedTrace
	r.states = explain(r.states, func(state *keyedModel, c *choices) (*keyedModel, bool) {
		m := state.clone()
		want = m.predict(r.pool.now(), c, predicted)

		return m, want.fits(r.seen)
	})

	if len(r.states) == 0 {
		r.t.Fatalf("the pool departs from the model:\n%s\n got %+v\nwant %+v", strings.Join(r.log, "\n"), r.seen, want)
	}
	r.model = r.states[0]
}
