package bubble

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func oneWithMaxWait(maxWait time.Duration) edit {
	return func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, maxWait }
}

// serveWaiters takes the only slot, lets three borrowers queue, and has each served.
func (p *subject) serveWaiters(t *testing.T) {
	const waiters = 3

	lease := p.borrow(t)

	var served sync.WaitGroup
	for range waiters {
		served.Go(func() {
			assert.NoError(t, p.Do(t.Context(), func(*thing.Thing) error { return nil }))
		})
	}
	await(t, "a full queue", func() bool { return p.Stats().Waiting == waiters })

	lease.Return()
	served.Wait()
}

// waitInVain takes the only slot, and gives the length and the error of a second borrow.
func (p *subject) waitInVain(ctx context.Context, t *testing.T) (time.Duration, error) {
	lease := p.borrow(t)
	defer lease.Return()

	start := time.Now()
	err := p.Do(ctx, func(*thing.Thing) error { return nil })

	return time.Since(start), err
}

func TestWaitersAreServedInEachPlaceInTurn(t *testing.T) {
	for name, maxWait := range map[string]time.Duration{"no MaxWait": 0, "MaxWait": time.Hour} {
		t.Run(name, func(t *testing.T) {
			eachTour(t, func(t *testing.T, tour []place) {
				onEachKind(t, oneWithMaxWait(maxWait), func(t *testing.T, p *subject) {
					for _, at := range tour {
						at(t, p.serveWaiters)
					}

					assert.EqualValues(t, 3*len(tour), p.Stats().Waits)
				})
			})
		})
	}
}

func TestMaxWaitEndsAWaitInEachPlaceInTurn(t *testing.T) {
	eachTour(t, func(t *testing.T, tour []place) {
		onEachKind(t, oneWithMaxWait(soon), func(t *testing.T, p *subject) {
			for _, at := range tour {
				at(t, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), patience)
					defer cancel()

					took, err := p.waitInVain(ctx, t)
					require.ErrorIs(t, err, thing.ErrThingPoolTimeout)
					assert.GreaterOrEqual(t, took, soon)
				})
			}
		})
	})
}

func TestMaxWaitRunsOnTheClockOfTheBubble(t *testing.T) {
	onEachKind(t, oneWithMaxWait(time.Hour), func(t *testing.T, p *subject) {
		for _, before := range []place{inside, outside, inside} {
			before(t, p.serveWaiters) // these leave before their time is up

			inside(t, func(t *testing.T) {
				took, err := p.waitInVain(t.Context(), t)
				require.ErrorIs(t, err, thing.ErrThingPoolTimeout)
				assert.Equal(t, time.Hour, took)
			})
		}
	})
}

func TestContextEndsAWaitInEachPlaceInTurn(t *testing.T) {
	eachTour(t, func(t *testing.T, tour []place) {
		onEachKind(t, oneWithMaxWait(time.Hour), func(t *testing.T, p *subject) {
			for _, at := range tour {
				at(t, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), soon)
					defer cancel()

					_, err := p.waitInVain(ctx, t)
					require.ErrorIs(t, err, context.DeadlineExceeded)
				})
			}
		})
	})
}

func TestShutdownThatGaveUpInABubbleReturnsOutside(t *testing.T) {
	onEachKind(t, rig.Defaults, func(t *testing.T, p *subject) {
		lease := p.borrow(t)
		defer lease.Return()

		inside(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()

			require.ErrorIs(t, p.Shutdown(ctx), context.DeadlineExceeded)
		})
	})
}
