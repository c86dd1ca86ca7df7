package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// keyedOperations lists what a run may do next, and how often. Each draws its details from r.dice.
var keyedOperations = []struct {
	weight int
	do     func(*keyedRun)
}{
	{28, func(r *keyedRun) { r.borrow("Borrow", r.key()) }},
	{5, func(r *keyedRun) { r.borrow("TryBorrow", r.key()) }},
	{3, func(r *keyedRun) { r.borrow("Get", r.key()) }},
	{30, (*keyedRun).giveBack},
	{3, (*keyedRun).invalidate},
	{4, (*keyedRun).cancel},
	{4, (*keyedRun).add},
	{1, (*keyedRun).prepare},
	{2, (*keyedRun).remove},
	{1, func(r *keyedRun) { r.take("Clear", func() { go r.pool.Clear() }, (*keyedModel).clear) }},
	{2, func(r *keyedRun) { r.setLimits(r.dice(9)-1, r.model.MaxActive) }},
	{2, func(r *keyedRun) { r.setLimits(r.model.maxTotal, 1+r.dice(4)) }},
	{1, (*keyedRun).outage},
	{18, (*keyedRun).finishMakeByHand},
	{14, (*keyedRun).finishDestroy},
	{16, func(r *keyedRun) { r.pass(rig.OneOf[time.Duration](r.dice, 1, 1, 1, 1, 2, 2, 5, 13) * keyedTick) }},
}

// operate draws an operation. Each has a nanosecond to itself, so that no two waits time out together.
func (r *keyedRun) operate() {
	var weighted []func(*keyedRun)
	for _, operation := range keyedOperations {
		for range operation.weight {
			weighted = append(weighted, operation.do)
		}
	}

	r.pass(time.Nanosecond)
	rig.OneOf(r.dice, weighted...)(r)
	r.finishDue()
}

// key draws a key, and the first most often, so that some keys are richer than others.
func (r *keyedRun) key() int {
	return rig.OneOf(r.dice, 0, r.dice(len(r.model.keys)), r.dice(len(r.model.keys)))
}

func (r *keyedRun) borrow(method string, key int) {
	r.callers++
	b := keyedBorrower{key: key, caller: r.callers, arrival: r.callers}
	if method == "Get" {
		b.caller = callerGet
	}

	r.take(fmt.Sprint(method, " of key ", b.key, " by ", b.caller),
		func() { go r.pool.borrow(method, b.key, b.caller) },
		func(m *keyedModel) { m.borrow(method, b) })
}

// outage has a long queue form for a key that has no object, and whose every make fails.
func (r *keyedRun) outage() {
	key := r.key()
	if r.model.count(key, onLoan) > 0 || !r.dice.OneIn(2) {
		return
	}

	r.isDead[key] = true
	for range 24 {
		r.pass(time.Nanosecond)
		r.borrow("Borrow", key)
	}
	for range 24 {
		r.pass(max(r.makeLength, time.Nanosecond))
		r.finishMakeByHand()
	}
	r.isDead[key] = false
}

func (r *keyedRun) giveBack() {
	if loans := r.model.ids(anyKey, onLoan); len(loans) > 0 {
		id := rig.OneOf(r.dice, loans...)

		r.take(fmt.Sprint("Return of ", id),
			func() { go r.pool.lease(id).Return() },
			func(m *keyedModel) { m.giveBack(id) })
	}
}

func (r *keyedRun) invalidate() {
	if loans := r.model.ids(anyKey, onLoan); len(loans) > 0 {
		id := rig.OneOf(r.dice, loans...)

		r.take(fmt.Sprint("Invalidate of ", id),
			func() { go func() { _ = r.pool.lease(id).Invalidate() }() },
			func(m *keyedModel) { m.invalidate(id) })
	}
}

// cancel ends the context of a borrower that waits, or whose make is running.
func (r *keyedRun) cancel() {
	var callers []int
	for _, b := range r.model.waiters {
		callers = append(callers, b.caller)
	}
	for _, begun := range r.model.makes {
		callers = append(callers, begun.caller)
	}

	callers = slices.DeleteFunc(callers, func(caller int) bool { return caller <= 0 })
	if len(callers) > 0 {
		caller := rig.OneOf(r.dice, callers...)
		r.take(fmt.Sprint("cancel ", caller),
			func() { r.pool.cancel(caller) },
			func(m *keyedModel) { m.cancel(caller) })
	}
}

func (r *keyedRun) add() {
	key := r.key()
	r.take(fmt.Sprint("Add to key ", key), func() { go r.pool.add(key) }, func(m *keyedModel) { m.add(key) })
}

func (r *keyedRun) prepare() {
	key := r.key()
	r.take(fmt.Sprint("Prepare key ", key), func() { go r.pool.prepare(key) }, func(m *keyedModel) { m.prepare(key) })
}

func (r *keyedRun) remove() {
	key := r.key()
	r.take(fmt.Sprint("Remove key ", key),
		func() { go r.pool.Remove(fmt.Sprint(key)) },
		func(m *keyedModel) { m.remove(key) })
}

func (r *keyedRun) setLimits(maxTotal, maxActive int) {
	edit := func(c *thing.KeyedThingPoolConfig) {
		c.MaxTotal = maxTotal
		c.PerKey.MaxActive = maxActive
	}

	r.take(fmt.Sprint("MaxTotal ", maxTotal, ", MaxActive ", maxActive),
		func() { go func() { _ = r.pool.Reconfigure(edit) }() },
		func(m *keyedModel) { m.setLimits(maxTotal, maxActive) })
	require.Equal(r.t, maxTotal, r.pool.Config().MaxTotal)
}

func (r *keyedRun) finishMakeByHand() {
	if r.makeLength == byHand && len(r.model.makes) > 0 {
		r.finishMake(rig.OneOf(r.dice, r.model.makes...).keyedMakeName)
	}
}

// finishMake ends the oldest make of that name.
func (r *keyedRun) finishMake(name keyedMakeName) {
	fails := r.isDead[name.key] || r.failEvery > 0 && r.dice.OneIn(r.failEvery)

	r.take(fmt.Sprintf("end make %+v, fails %t", name, fails),
		func() { r.pool.finishMake(name, fails) },
		func(m *keyedModel) { m.finishMake(name, fails) })
}

func (r *keyedRun) finishDestroy() {
	if len(r.seen.Destroys) > 0 {
		id := rig.OneOf(r.dice, r.seen.Destroys...)

		r.take(fmt.Sprint("end destroy of ", id),
			func() { r.pool.finishDestroy(id) },
			func(m *keyedModel) { m.finishDestroy(id) })
	}
}

// finishDue ends the hooks that have had their time.
func (r *keyedRun) finishDue() {
	for {
		makes := r.model.makes

		switch {
		case r.destroysAtOnce && len(r.seen.Destroys) > 0:
			r.finishDestroy()
		case r.makeLength != byHand && len(makes) > 0 && makes[0].began+r.makeLength <= r.model.now:
			r.finishMake(makes[0].keyedMakeName)
		default:
			return
		}
	}
}

// pass takes a step at each instant at which something is due, or the pool is seen to act.
func (r *keyedRun) pass(d time.Duration) {
	for end := r.model.now + d; r.model.now < end; r.finishDue() {
		instants := []time.Duration{end, r.model.nextRun}
		for _, b := range r.model.waiters {
			instants = append(instants, b.deadline)
		}
		for _, begun := range r.model.makes {
			instants = append(instants, begun.began+r.makeLength)
		}

		until := earliestAfter(r.model.now, instants)
		r.take("time passes", func() { r.pool.sleepUntil(until) }, (*keyedModel).wake)
	}
}
