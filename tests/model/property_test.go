package model

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// TestPropertyPoolMatchesModel makes random calls, under random settings and hook
// faults, of a pool and of modelPool. After each step the two must agree on results,
// hook calls and their contexts, OnError, OnLeak and Stats.
func TestPropertyPoolMatchesModel(t *testing.T) {
	modelSetFlag(t, "rapid.nofailfile", true)
	modelSetFlag(t, "rapid.checks", 25)
	modelSetFlag(t, "rapid.steps", 80)
	modelSetFlag(t, "rapid.seed", 0)
	rig.EachSeed(t, rig.ByRace[uint64](5, 16), func(seed uint64) {
		require.NoError(t, flag.Set("rapid.seed", fmt.Sprint(seed<<16))) // rapid counts up from it
		rapid.Check(t, func(t *rapid.T) { rapid.SyncTest(t, func(t *rapid.T) { modelCheck(t, seed) }) })
	})
}

// modelSetFlag sets one of rapid's flags, which are its only settings, for the length of a test.
func modelSetFlag(t *testing.T, name string, value any) {
	old := flag.Lookup(name).Value.String()
	require.NoError(t, flag.Set(name, fmt.Sprint(value)))
	t.Cleanup(func() { require.NoError(t, flag.Set(name, old)) })
}

// modelRun is a pool and its model, in step.
type modelRun struct {
	t       *rapid.T
	dice    rig.Dice
	tick    time.Duration
	pool    *modelSubject
	states  []*modelPool // that the pool may be in, by all that it has shown
	model   *modelPool   // the first of them
	callers int
}

func modelCheck(t *rapid.T, seed uint64) {
	seed ^= rapid.Uint64().Draw(t, "settings") << 32 // rapid favours small numbers, which alone would repeat
	r := &modelRun{t: t, dice: rig.Seeded(seed, 0)}
	r.tick = rig.OneOf(r.dice, 2*time.Microsecond, time.Millisecond, time.Second, 10*time.Second) // waits of every size
	config := rig.RandomConfig(r.dice, r.tick)
	modelUntie(&config, r.tick)
	absent := rig.OneOf(r.dice, nil, nil, []string{"activate", "passivate"}, []string{"activate", "validate", "passivate"})
	faults := modelFaults(r.dice, rapid.SampledFrom([]int{0, 30, 10, 4}).Draw(t, "faultEvery"))
	t.Logf("tick %v, no hooks %v, %+v", r.tick, absent, config)

	r.model = &modelPool{modelHooks: modelHooks{script: modelScript{faults: faults}, absent: absent}}
	r.model.reconfigure(config)
	r.states = []*modelPool{r.model}
	r.pool = modelNewSubject(config, faults, absent)
	defer r.pool.abandon()

	var weighted []int
	for i, operation := range modelOperations {
		weighted = append(weighted, slices.Repeat([]int{i}, operation.weight)...)
	}
	steps := 0
	t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
		// One draw for each step, so that rapid can shrink a failure by leaving steps out.
		r.dice = rig.Seeded(seed, rapid.Int().Draw(t, "dice"))
		operation := modelOperations[rig.OneOf(r.dice, weighted...)]
		steps++
		t.Logf("%d: %s", steps, operation.name)
		operation.do(r)
	}})
	r.end()
}

func modelFaults(d rig.Dice, every int) []modelFault {
	faults := make([]modelFault, 101)
	for i := range faults {
		if every > 0 && d.OneIn(every) {
			faults[i].Kind = rig.OneOf(d, "error", "error", "error", "error", "discard", "nil", "panic", "goexit", "")
			faults[i].Cancels = faults[i].Kind == "" || d.OneIn(8)
		}
	}
	return faults
}

// modelUntie keeps apart the timers whose order would be left to chance. Calls and maintenance come at whole ticks,
// contexts end just after a quarter, and MaxWait passes at a half.
func modelUntie(c *thing.ThingPoolConfig, tick time.Duration) {
	if c.MaxWait > 0 {
		c.MaxWait = c.MaxWait.Truncate(tick) + tick/2
	}
	if c.BackgroundDestroys > 0 {
		c.BackgroundDestroys = math.MaxInt // or an object could be condemned unseen
	}

	// A pause ends at a random nanosecond, which only a long tick keeps from meeting another timer.
	// Objects that are made then have ages between ticks, and each would double the ways in which jitter could act.
	if tick < time.Second {
		c.MakeBackoff = 0
	} else {
		c.MaxLifetimeJitter = 0
	}

	// The timer of these limits then drifts away from the whole ticks.
	const drift = 2 * time.Nanosecond
	for _, limit := range []*time.Duration{&c.MaxLifetime, &c.MaxIdleTime, &c.TrimAfter} {
		*limit = limit.Truncate(tick)
		if *limit > 0 && c.TimeBetweenEvictionRuns > 0 {
			*limit += drift
		}
	}

	// Jitter moves no expiry across a tick, so that few steps depend on it.
	if c.MaxLifetimeJitter > 0 {
		c.MaxLifetime += tick / 2
		c.MaxLifetimeJitter = tick / 2
	}
}

// modelStep describes one step of a run.
type modelStep struct {
	caller        int
	hasContext    bool // its hooks get the caller's
	makeAtOnce    bool // a make with no caller is Get's or top-up's
	destroyAtOnce bool // the first destroy is Invalidate's
	mayPrune      bool // a destroy with no caller is for MaxLifetime, MaxIdleTime or TrimAfter
}

// take takes a step on both sides, and compares them.
func (r *modelRun) take(step modelStep, actual func(), predicted func(*modelPool)) {
	got := r.pool.observe(step, actual)

	var want modelTrace
	r.states = explain(r.states, func(state *modelPool, c *choices) (*modelPool, bool) {
		m := state.clone()
		if step.hasContext {
			m.become(step.caller)
		}
		want = m.predict(r.pool.now(), modelFreedom{choices: c, seen: got}, predicted)

		return m, want.equal(got)
	})

	if len(r.states) == 0 {
		r.t.Fatalf("the pool departs from the model at %v, under %+v\n got %+v\nwant %+v",
			r.pool.now(), r.model.ThingPoolConfig, got, want)
	}
	r.model = r.states[0]
}

func (t modelTrace) equal(other modelTrace) bool {
	return t.Stats == other.Stats &&
		slices.Equal(t.Calls, other.Calls) &&
		slices.Equal(t.Results, other.Results) &&
		slices.Equal(t.Reported, other.Reported) &&
		slices.Equal(t.Leaks, other.Leaks) &&
		slices.Equal(t.Doomed, other.Doomed) &&
		slices.Equal(t.Overdue, other.Overdue)
}
