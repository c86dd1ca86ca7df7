package bubble

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// eachTour runs test for each of tours.
func eachTour(t *testing.T, test func(*testing.T, []place)) {
	t.Helper()

	for name, tour := range tours {
		t.Run(name, func(t *testing.T) { test(t, tour) })
	}
}

func TestPoolLendsInEachPlaceInTurn(t *testing.T) {
	for _, size := range []int{1, 3, rig.ByRace(200, 1000)} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			eachTour(t, func(t *testing.T, tour []place) {
				underEachSetting(t, size, func(t *testing.T, p *subject) {
					for _, at := range tour {
						at(t, func(t *testing.T) {
							p.burst(t, size)
							require.NoError(t, p.Do(t.Context(), func(*thing.Thing) error { return nil }))
						})
					}

					assert.EqualValues(t, len(tour)*(size+1), p.Stats().Borrowed)
					assert.Zero(t, p.NumActive())
				})
			})
		})
	}
}

func TestPoolGrowsInEachPlaceInTurn(t *testing.T) {
	sizes := []int{3, 20, 300, 3000, rig.ByRace(4000, 33_000)} // the caches can number 32,767

	eachTour(t, func(t *testing.T, tour []place) {
		onEachKind(t, rig.Sized(-1), func(t *testing.T, p *subject) {
			for i, size := range sizes {
				tour[i](t, func(t *testing.T) { p.burst(t, size) })
			}

			largest := sizes[len(sizes)-1]
			tour[len(tour)-2](t, func(t *testing.T) { p.burst(t, largest) })
			assert.EqualValues(t, largest, p.made.Load())
		})
	})
}

func TestObjectMadeInOnePlaceIsKeptForTheNext(t *testing.T) {
	eachTour(t, func(t *testing.T, tour []place) {
		onEachKind(t, func(c *thing.ThingPoolConfig) { c.ForConnections(3) }, func(t *testing.T, p *subject) {
			for _, at := range tour {
				at(t, func(t *testing.T) { p.burst(t, 3) })
			}

			assert.EqualValues(t, 3, p.made.Load())
		})
	})
}

func TestLeaseEndsInAnotherPlaceThanItBegan(t *testing.T) {
	eachTour(t, func(t *testing.T, tour []place) {
		underEachSetting(t, 8, func(t *testing.T, p *subject) {
			var held []thing.ThingPoolLease
			for _, at := range tour {
				at(t, func(t *testing.T) {
					if held != nil {
						require.NoError(t, held[0].Invalidate())
						rig.ReturnAll(held)
					}
					held = p.borrowMany(t, 5)
				})
			}

			rig.ReturnAll(held)
			assert.EqualValues(t, len(tour)-1, p.Stats().DestroyedInvalidated)
		})
	})
}

func TestKeysComeAndTakeOneAnothersSlotsInEachPlace(t *testing.T) {
	const perKey = 3

	for name, set := range settings {
		t.Run(name, func(t *testing.T) {
			eachTour(t, func(t *testing.T, tour []place) {
				p := newSubject(t, rig.OpenOneKey, func(c *thing.ThingPoolConfig) { set(c, perKey) })
				keyed := p.Lender.(rig.OneKey).KeyedThingPool
				require.NoError(t, keyed.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 2 * perKey }))

				burst := func(t *testing.T, key string) {
					(&subject{Lender: rig.OneKey{KeyedThingPool: keyed, Key: key}}).burst(t, perKey)
				}
				for i, at := range tour {
					at(t, func(t *testing.T) {
						burst(t, fmt.Sprint("new ", i))
						burst(t, "old")
					})
				}

				assert.Equal(t, 2*perKey, p.NumIdle())
				assert.Equal(t, 2*perKey, p.Stats().Peak)
			})
		})
	}
}

func TestPoolRecoversFromAMakeThatFailedInAnotherPlace(t *testing.T) {
	eachTour(t, func(t *testing.T, tour []place) {
		onEachKind(t, func(c *thing.ThingPoolConfig) { c.MakeBackoff = soon }, func(t *testing.T, p *subject) {
			for _, at := range tour {
				at(t, func(t *testing.T) {
					await(t, "a make after the pause", func() bool {
						return p.Do(t.Context(), func(*thing.Thing) error { return nil }) == nil
					})
					p.Clear()

					p.makeFails.Store(true)
					defer p.makeFails.Store(false)

					err := p.Do(t.Context(), func(*thing.Thing) error { return nil })
					require.ErrorIs(t, err, rig.ErrScripted)
				})
			}
		})
	})
}

func TestPoolLendsInABubbleWhoseClockHasPassedToday(t *testing.T) {
	const size = 20

	underEachSetting(t, size, func(t *testing.T, p *subject) {
		for i, at := range []place{insideAtALaterDate, outside, insideAtALaterDate, inside} {
			at(t, func(t *testing.T) { p.burst(t, (i+1)*size/4) })
		}

		assert.Zero(t, p.NumActive())
	})
}

func TestKeyTakesASlotInABubbleWhileADestroyFromOutsideRuns(t *testing.T) {
	const slow = 1
	release := make(chan struct{})

	p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{
		Destroy: func(_ context.Context, v *thing.Thing) error {
			if v.ID == slow {
				<-release
			}
			return nil
		},
	}, func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.BackgroundDestroys = 2, 1 })

	cleared, kept := p.Get("old"), p.Get("old")
	cleared.Value().ID = slow
	cleared.Return()
	p.Clear()
	kept.Return()

	inside(t, func(t *testing.T) {
		lease, err := p.TryBorrow(t.Context(), "new")
		require.NoError(t, err)
		lease.Return()
	})
	assert.Zero(t, p.Stats().Waits)

	close(release)
	require.NoError(t, p.Shutdown(t.Context()))
}
