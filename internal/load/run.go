package load

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

// Run opens a pool, makes the plan's calls, and closes the pool. Whatever is behind dial must play plan.Servers.
// The calls are drawn from fixed seeds, so every pool meets the same ones.
func Run(plan Plan, dial Dial, open Opener) Result {
	meter := &meter{inner: dial}
	r := &run{
		pool:  open(plan.Settings, meter.dial),
		tally: &tally{plan: plan},
		start: time.Now(),
		stop:  plan.lastArrival(),
	}

	for i, stream := range plan.Streams {
		r.running.Go(func() { r.play(stream, uint64(i)) })
	}
	r.running.Wait()
	time.Sleep(plan.Linger)

	result := r.tally.result()
	result.Dials, result.Peak, result.Open = meter.read()

	r.pool.Close()
	_, _, result.Leaked = meter.read()

	return result
}

type run struct {
	pool    Pool
	tally   *tally
	start   time.Time
	stop    time.Duration  // no Rate or Workers call begins after it
	running sync.WaitGroup // the streams, their workers and their calls
}

func (r *run) now() time.Duration { return time.Since(r.start) }

// sleepUntil aims at an instant, so that on a real clock a late wake-up does not lower the rate.
func (r *run) sleepUntil(instant time.Duration) { time.Sleep(instant - r.now()) }

func (r *run) play(s Stream, seed uint64) {
	switch {
	case s.Rate > 0:
		r.arriveAtRandom(s, rand.New(rand.NewPCG(seed, 0)))

	case s.Workers > 0:
		for i := range s.Workers {
			r.awaitTurn(s, i)
			r.running.Go(func() { r.work(s, i, rand.New(rand.NewPCG(seed, uint64(i)))) })
		}

	default:
		r.arriveInTurn(s, rand.New(rand.NewPCG(seed, 0)))
	}
}

// awaitTurn waits for the start of a stream's i'th worker or call.
// No two start at the same instant, or the scheduler would choose their order.
func (r *run) awaitTurn(s Stream, i int) {
	gap := max(s.Gap, time.Nanosecond)
	r.sleepUntil(s.From + time.Duration(i)*gap)
}

// arriveAtRandom is a Poisson process.
func (r *run) arriveAtRandom(s Stream, random *rand.Rand) {
	next := s.From
	for {
		next += timeFor(random.ExpFloat64(), s.Rate)
		if next >= r.stop {
			return
		}
		r.sleepUntil(next)

		host := random.IntN(s.Hosts.Count)
		work := s.Work.draw(random)
		r.running.Go(func() { r.call(s, host, work) })
	}
}

func (r *run) arriveInTurn(s Stream, random *rand.Rand) {
	for i := range s.Calls {
		r.awaitTurn(s, i)

		work := s.Work.draw(random)
		r.running.Go(func() { r.call(s, i%s.Hosts.Count, work) })
	}
}

func (r *run) work(s Stream, worker int, random *rand.Rand) {
	const (
		// This lets a waiter that was woken run first. Without it, the worker would take its
		// own connection back every time from a pool that lets newcomers overtake.
		pauseAfterReply = time.Nanosecond
		// This keeps the clock moving while calls fail at once.
		pauseAfterFailure = time.Millisecond
	)

	for r.now() < r.stop {
		host := worker % s.Hosts.Count
		if !s.Pinned {
			host = random.IntN(s.Hosts.Count)
		}

		if served := r.call(s, host, s.Work.draw(random)); served {
			time.Sleep(pauseAfterReply)
		} else {
			time.Sleep(pauseAfterFailure)
		}
	}
}

// call borrows a connection for one query, and records how that went.
func (r *run) call(s Stream, host int, work time.Duration) (served bool) {
	o := outcome{background: s.Background, deadline: s.Deadline}
	o.call.From = r.now()

	ctx := context.Background()
	if s.Deadline > 0 {
		limited, cancel := context.WithTimeout(ctx, s.Deadline)
		defer cancel()
		ctx = limited
	}

	o.err = r.pool.Do(ctx, s.Hosts.Name(host), func(conn Conn) error {
		// A driver sends nothing once the context has ended, so this costs no connection.
		if err := ctx.Err(); err != nil {
			o.lentLate = true
			return err
		}

		o.query.From = r.now()
		if err := conn.Query(ctx, work); err != nil {
			return fmt.Errorf("%w: %w", ErrLost, err)
		}
		o.query.Until = r.now()

		return nil
	})

	o.call.Until = r.now()
	r.tally.add(o)

	return o.err == nil
}
