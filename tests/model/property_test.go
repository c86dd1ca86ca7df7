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
	rig.EachSeed(t, rig.ByRace[uint64](5, 25), func(seed uint64) {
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
	model   *modelPool
	callers int
}

func modelCheck(t *rapid.T, seed uint64) {
	seed ^= rapid.Uint64().Draw(t, "settings") << 32 // rapid favours small numbers, which alone would repeat
	r := &modelRun{t: t, dice: rig.Seeded(seed, 0)}
	r.tick = rig.OneOf(r.dice, 2*time.Microsecond, time.Millisecond, 10*time.Second) // waits of every size
	config := rig.RandomConfig(r.dice, r.tick)
	modelUntie(&config, r.tick)
	absent := rig.OneOf(r.dice, nil, nil, []string{"activate", "passivate"}, []string{"activate", "validate", "passivate"})
	faults := modelFaults(r.dice, rapid.SampledFrom([]int{0, 30, 10, 4}).Draw(t, "faultEvery"))
	t.Logf("tick %v, no hooks %v, %+v", r.tick, absent, config)

	r.model = &modelPool{modelHooks: modelHooks{script: modelScript{faults: faults}, absent: absent}}
	r.model.reconfigure(config)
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

// modelUntie removes the outcomes that the contract leaves to chance. Waits end
// between ticks, never together with maintenance, and jitter moves no expiry across a tick.
func modelUntie(c *thing.ThingPoolConfig, tick time.Duration) {
	if c.MaxWait > 0 {
		c.MaxWait = c.MaxWait.Truncate(tick) + tick/2
	}
	if c.BackgroundDestroys > 0 {
		c.BackgroundDestroys = math.MaxInt // or an object could be condemned unseen
	}
	if c.MaxLifetimeJitter > 0 {
		c.MaxLifetime, c.MaxLifetimeJitter = c.MaxLifetime.Truncate(tick)+tick/2, tick/2
	}
}

// modelStep describes one step of a run.
type modelStep struct {
	caller     int
	hasContext bool // its hooks get the caller's
	makeAtOnce bool
	choices    func(*modelPool) []*modelPool // the states it may start from, if the contract leaves a choice
}

// take takes a step on both sides, and compares them. Of the choices, the model
// keeps those that explain what was seen; they differ only in their cursors.
func (r *modelRun) take(step modelStep, actual func(), predicted func(*modelPool)) {
	got := r.pool.observe(step.caller, step.makeAtOnce, actual)
	context := 0
	if step.hasContext {
		context = step.caller
	}
	if step.choices == nil {
		r.compare(r.model.predict(context, predicted), got)
		return
	}
	before := r.model
	var want modelTrace
	var cursors []int
	for _, m := range step.choices(before) {
		if want = m.predict(context, predicted); want.equal(got) {
			r.model, cursors = m, append(cursors, m.cursors...)
		}
	}
	if r.model == before {
		r.compare(want, got)
	}
	r.model.cursors = cursors
}

func (r *modelRun) compare(want, got modelTrace) {
	if !want.equal(got) {
		r.t.Fatalf("the pool departs from the model at %v, under %+v\n got %+v\nwant %+v", r.model.now, r.model.ThingPoolConfig, got, want)
	}
}

func (t modelTrace) equal(other modelTrace) bool {
	return t.Stats == other.Stats && slices.Equal(t.Calls, other.Calls) && slices.Equal(t.Results, other.Results) &&
		slices.Equal(t.Reported, other.Reported) && slices.Equal(t.Leaks, other.Leaks) && slices.Equal(t.Doomed, other.Doomed)
}
