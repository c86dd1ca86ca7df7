package model

import (
	"context"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// modelOperations lists what a run may do next, and how often. Each draws its details from r.dice.
var modelOperations = []struct {
	name   string
	weight int
	do     func(*modelRun)
}{
	{"Borrow", 40, func(r *modelRun) { r.borrow("Borrow") }},
	{"Return", 40, (*modelRun).giveBack},
	{"let time pass", 24, func(r *modelRun) { r.repeat(rig.OneOf(r.dice, 1, 1, 2, 5), r.passTick) }},
	{"finish a make", 20, (*modelRun).finishMake},
	{"finish a stalled hook", 14, (*modelRun).finishStalled},
	{"finish a destroy", 16, (*modelRun).finishDestroy},
	{"Reconfigure", 14, func(r *modelRun) { r.reconfigure(func(c *thing.ThingPoolConfig) { rig.RandomEdit(r.dice, r.tick, c) }) }},
	{"Evict", 10, (*modelRun).evict},
	{"Add", 8, (*modelRun).add},
	{"Do", 8, func(r *modelRun) { r.borrow("Do") }},
	{"TryBorrow", 6, func(r *modelRun) { r.borrow("TryBorrow") }},
	{"Get", 6, func(r *modelRun) { r.borrow("Get") }},
	{"Invalidate", 6, (*modelRun).invalidate},
	{"Detach", 4, (*modelRun).detach},
	{"cancel a borrower", 8, (*modelRun).cancel},
	{"Prepare", 4, (*modelRun).prepare},
	{"borrow many", 4, func(r *modelRun) { r.repeat(r.dice(20), func() { r.borrow("Borrow") }) }},
	{"return many", 6, func(r *modelRun) { r.repeat(r.dice(1+len(r.model.loans)), r.giveBack) }},
	{"Clear", 2, func(r *modelRun) { r.simply(r.pool.Clear, (*modelPool).clear) }},
	{"Retire", 3, func(r *modelRun) { r.simply(r.pool.Retire, (*modelPool).retire) }},
	{"burst", 1, (*modelRun).burst},
	{"overload", 2, (*modelRun).overload},
	{"grow behind a queue", 1, (*modelRun).growBehindQueue},
	{"lose dials", 1, (*modelRun).loseDials},
	{"outage", 2, (*modelRun).outage},
	{"perhaps Close", 1, func(r *modelRun) { r.repeat(r.dice(2), r.close) }},
}

func (r *modelRun) repeat(n int, step func()) {
	for range n {
		step()
	}
}

// call makes one call of the pool and of the model, as a new caller.
func (r *modelRun) call(step modelStep, actual func(context.Context) modelResult, predicted func(*modelPool) modelResult) {
	r.callers++
	step.caller = r.callers
	r.take(step, func() { r.pool.start(step.caller, actual) }, func(m *modelPool) { m.finish(step.caller, predicted(m)) })
}

// simply is call, for a method that takes and gives nothing.
func (r *modelRun) simply(actual func(), predicted func(*modelPool) modelResult) {
	r.call(modelStep{}, func(context.Context) modelResult { actual(); return modelResult{} }, predicted)
}

// borrow draws the details of a borrow, and begins it.
func (r *modelRun) borrow(method string) {
	b := modelBorrower{method: method}
	b.use = modelFault{Kind: rig.OneOf(r.dice, "", "", "", "error", "discard", "panic", "goexit"), number: -1}

	if method != "Get" {
		b.hasEnded = r.dice.OneIn(40)
		if r.dice.OneIn(5) {
			b.stallsIn = rig.OneOf(r.dice, "make", "activate", "validate")
		}
		if r.dice.OneIn(2) {
			b.patience = 1 + r.dice(8)
		}
	}

	r.begin(b)
}

func (r *modelRun) begin(b modelBorrower) {
	r.callers++
	b.caller = r.callers
	if b.patience > 0 {
		b.endsAt = r.deadlineAfter(b.patience - 1)
	}

	// Get has no context by which to tell its hooks from others, so it must not come to wait.
	if mayWait := r.model.remembersFailure() && r.model.total > 0; b.method == "Get" && mayWait {
		b.method = "TryBorrow"
	}

	r.take(modelStep{caller: b.caller, makeAtOnce: b.method == "Get"},
		func() { r.pool.start(b.caller, func(ctx context.Context) modelResult { return r.pool.borrow(ctx, b) }) },
		func(m *modelPool) { m.borrow(b) })
}

// deadlineAfter returns an instant, a little over so many ticks from now, at which no other context ends.
func (r *modelRun) deadlineAfter(ticks int) time.Duration {
	at := r.model.now + time.Duration(ticks)*r.tick + r.tick/4

	for slices.ContainsFunc(r.model.borrowers(), func(b modelBorrower) bool { return b.endsAt == at }) {
		at++
	}

	return at
}

// holder draws a caller that has a loan, or now and then any caller, whose lease may be stale or zero.
func (r *modelRun) holder() int {
	if loans := r.model.loans; len(loans) > 0 && !r.dice.OneIn(12) {
		return loans[rig.OneOf(r.dice, 0, len(loans)-1, r.dice(len(loans)))].borrower.caller
	}
	return r.dice(1 + r.callers)
}

func (r *modelRun) giveBack() {
	holder := r.holder()
	r.simply(r.pool.lease(holder).Return, func(m *modelPool) modelResult { return m.giveBack(holder) })
}

func (r *modelRun) invalidate() {
	holder := r.holder()
	step := modelStep{destroyAtOnce: !r.pool.lease(holder).Ended()}
	r.call(step, func(context.Context) modelResult { return modelResultOf(r.pool.lease(holder).Invalidate()) },
		func(m *modelPool) modelResult { return m.invalidate(holder) })
}

func (r *modelRun) detach() {
	holder := r.holder()
	r.call(modelStep{}, func(context.Context) modelResult { return modelResult{Object: r.pool.lease(holder).Detach().ID} },
		func(m *modelPool) modelResult { return m.detach(holder) })
}

func (r *modelRun) add() {
	r.call(modelStep{hasContext: true}, func(ctx context.Context) modelResult { return modelResultOf(r.pool.Add(ctx)) }, (*modelPool).add)
}

func (r *modelRun) prepare() {
	r.call(modelStep{hasContext: true}, func(ctx context.Context) modelResult {
		result := modelResultOf(r.pool.Prepare(ctx))
		if result.Error == "invalid" || result.Error == "failed" { // the contract says only that there is an error
			return modelResult{Error: "failed"}
		}
		return result
	}, (*modelPool).prepare)
}

func (r *modelRun) evict() {
	r.call(modelStep{}, func(context.Context) modelResult { return modelResultOf(r.pool.Evict()) }, (*modelPool).evict)
}

func (r *modelRun) close() {
	r.pool.locked(func() { r.pool.closed = true })
	r.call(modelStep{}, func(context.Context) modelResult { return modelResultOf(r.pool.Close()) }, (*modelPool).close)
}

// reconfigure now and then spoils the edit, so that it must be refused.
func (r *modelRun) reconfigure(edit func(*thing.ThingPoolConfig)) (wasAccepted bool) {
	config := r.model.ThingPoolConfig
	edit(&config)
	modelUntie(&config, r.tick)
	config.BackgroundDestroys = r.model.BackgroundDestroys // by which the subject knows where a destroy runs
	predicted := func(m *modelPool) modelResult { return m.reconfigure(config) }
	if r.dice.OneIn(20) {
		rig.OneOf(r.dice,
			func() { config.LIFO = !config.LIFO },
			func() { config.WhenExhausted = thing.ThingPoolGrow + 1 },
			func() { config.HookTimeout = -1 },
		)()
		predicted = func(*modelPool) modelResult { return modelResult{Error: "failed"} }
	}
	r.call(modelStep{}, func(context.Context) modelResult {
		return modelResultOf(r.pool.Reconfigure(func(c *thing.ThingPoolConfig) { *c = config }))
	}, predicted)
	require.Equal(r.t, r.model.ThingPoolConfig, r.pool.Config())

	return r.model.ThingPoolConfig == config
}

func (r *modelRun) cancel() {
	borrowers := r.model.borrowers()
	if len(borrowers) == 0 {
		return
	}

	caller := rig.OneOf(r.dice, borrowers...).caller
	r.take(modelStep{}, func() { r.pool.locked(func() { r.pool.cancels[caller]() }) }, func(m *modelPool) {
		m.endContexts(func(b modelBorrower) bool { return b.caller == caller })
	})
}

func (r *modelRun) finishStalled() {
	if len(r.model.stalled) == 0 {
		return
	}

	i := r.dice(len(r.model.stalled))
	caller := r.model.stalled[i].borrower.caller
	r.take(modelStep{caller: caller},
		func() { r.pool.finishStalled(caller) },
		func(m *modelPool) { m.finishStalled(i) })
}

func (r *modelRun) finishMake() {
	if len(r.model.makes) > 0 {
		r.take(modelStep{}, r.pool.finishMake, (*modelPool).finishMake)
	}
}

func (r *modelRun) finishDestroy() {
	if len(r.model.doomed) > 0 {
		i := r.dice(len(r.model.doomed))
		finish := func() { close(r.pool.destroys[r.model.doomed[i].object.id]) }
		r.take(modelStep{}, func() { r.pool.locked(finish) }, func(m *modelPool) { m.finishDestroy(i) })
	}
}

func (r *modelRun) passTick() { r.pass(r.tick) }

// pass takes a step at each instant at which the model has something due, or the pool is seen to act.
func (r *modelRun) pass(d time.Duration) {
	for end := r.model.now + d; r.model.now < end; {
		until := earliestAfter(r.model.now, append(r.model.timers(), end))
		isMaintenance := until == r.model.nextRun

		step := modelStep{makeAtOnce: isMaintenance, mayPrune: !isMaintenance}
		r.take(step, func() { r.pool.sleepUntil(until) }, (*modelPool).wake)
	}
}

// end closes the pool, and checks that Shutdown waits for exactly what is left.
func (r *modelRun) end() {
	r.close()
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for r.model.total > 0 {
		require.ErrorIs(r.t, r.pool.Shutdown(ended), context.Canceled)
		r.finishMake()
		r.finishStalled()
		r.finishDestroy()
		r.giveBack()
	}
	patient, cancel := context.WithTimeout(context.Background(), time.Nanosecond)
	defer cancel()
	require.NoError(r.t, r.pool.Shutdown(patient))
}
