//go:build stepped

package pool

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// These run under TestInterleavings, in the folder above. Besides its own checks,
// each scenario fails if a thread hangs, an object has two users, or a count is off.

func steppedThreads(threads ...func()) stepped.Trial { return stepped.Trial{Threads: threads} }

func TestInterleavedBorrowersNeverExhaustAnObjectEach(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		return steppedThreads(func() { p.cycle(); p.cycle() }, func() { p.cycle(); p.cycle() })
	})
}

func TestInterleavedReturnFindsTheWaiter(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		return steppedThreads(func() { p.giveBack(loan); p.patientCycle() }, p.patientCycle)
	})
}

func TestInterleavedFreedSlotFindsTheWaiter(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		delete(p.held, loan.id)
		return steppedThreads(func() { assert.NoError(p.t, loan.Invalidate()) }, p.patientCycle)
	})
}

func TestInterleavedReturnsServeEveryWaiter(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 2, func(p *steppedPool) stepped.Trial {
		a, b := p.take(), p.take()
		keep := func() {
			_, err := p.wait(context.Background())
			assert.NoError(p.t, err)
		}
		return steppedThreads(func() { p.giveBack(a); p.giveBack(b) }, keep, keep)
	})
}

func TestInterleavedWaiterThatGivesUpLosesNothing(t *testing.T) {
	for name, test := range map[string]bool{"unchecked": false, "checked": true} {
		t.Run(name, func(t *testing.T) {
			interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
				p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = test })
				loan := p.take()
				ctx, cancel := context.WithCancel(context.Background())
				return steppedThreads(func() { p.giveBack(loan) }, func() {
					if _, err := p.wait(ctx); err != nil {
						assert.ErrorIs(p.t, err, context.Canceled)
					}
				}, cancel)
			})
		})
	}
}

func TestInterleavedCopiesEndALoanOnce(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		delete(p.held, loan.id)
		return steppedThreads(loan.Return, func() {
			loan.Return()
			_, _ = p.hold(p.TryBorrow(context.Background()))
		})
	})
}

func TestInterleavedReturnAndInvalidateEndALoanOnce(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		delete(p.held, loan.id)
		return steppedThreads(loan.Return, func() { _ = loan.Invalidate() })
	})
}

func TestInterleavedCloseMissesNoObjectAndNoWaiter(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		return stepped.Trial{
			Threads: []func(){func() { assert.NoError(p.t, p.Shutdown(context.Background())) }, func() {
				p.giveBack(loan)
				again, _ := p.wait(context.Background())
				_, err := p.wait(context.Background())
				assert.ErrorIs(p.t, err, api.ErrThingPoolClosed)
				p.giveBack(again)
			}},
			Check: func() { assert.Len(p.t, p.destroyed, p.made) },
		}
	})
}

func TestInterleavedRetireCatchesALoan(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		return stepped.Trial{
			Threads: []func(){func() { p.giveBack(loan) }, func() {
				p.Retire()
				fresh := p.take()
				assert.Greater(p.t, fresh.id, 2)
				p.giveBack(fresh) // into the store, which is open again
			}},
			Check: func() { assert.Equal(p.t, map[int]int{1: 1, 2: 1}, p.destroyed) },
		}
	})
}

// The first borrower reads the top and the link below it. The second then changes the link, and restores the top.
func TestInterleavedTopThatComesBackHasANewLink(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 3, func(p *steppedPool) stepped.Trial {
		a, b, c := p.take(), p.take(), p.take()
		p.giveBack(a)
		p.giveBack(b)
		return steppedThreads(func() { _, _ = p.hold(p.TryBorrow(context.Background())) }, func() {
			top := p.take()
			_, _ = p.hold(p.TryBorrow(context.Background()))
			p.giveBack(c)
			p.giveBack(top)
		})
	})
}

func TestInterleavedStackThatIsRebuiltAfterAShutIsNotTheOldOne(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 3, func(p *steppedPool) stepped.Trial {
		a, b, c := p.take(), p.take(), p.take()
		p.giveBack(a)
		p.giveBack(b)
		return steppedThreads(func() { p.take() }, func() {
			assert.NoError(p.t, p.Evict()) // which moves both to the ring
			top := p.take()
			p.giveBack(c)
			p.giveBack(top)
		})
	})
}

func TestInterleavedNumberThatChangesHandsLendsItsNewEntry(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		p.cycle()
		return steppedThreads(p.patientCycle, func() {
			p.Retire()
			_ = p.Add(context.Background()) // the same number, in a new table
		})
	})
}

func TestInterleavedPopReadsNoOldTable(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 2, func(p *steppedPool) stepped.Trial {
		renumber := func() { p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = !c.TestOnBorrow }) }
		a, b := p.take(), p.take()
		renumber()
		p.giveBack(a)
		p.take() // it is number 1 in this table, as b will be in the next
		return steppedThreads(p.patientCycle, func() { renumber(); p.giveBack(b) })
	})
}

func TestInterleavedNewCheckCatchesTheNextLoan(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		return steppedThreads(func() { p.giveBack(loan); p.cycle() }, func() {
			p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = true })
			clear(p.validated)
			assert.True(p.t, p.validated[p.take().id])
		})
	})
}

// The borrow may begin before the check is set, but the only object comes back after.
func TestInterleavedNewCheckCatchesABorrowThatHasBegun(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		return steppedThreads(func() {
			if got, err := p.hold(p.TryBorrow(context.Background())); err == nil {
				assert.True(p.t, p.validated[got.id])
			}
		}, func() {
			p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = true })
			p.giveBack(loan)
		})
	})
}

func TestInterleavedAdmissionStopsAtTheLimit(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		p.Clear()
		try := func() { _, _ = p.hold(p.TryBorrow(context.Background())) }
		return stepped.Trial{
			Threads: []func(){func() { try(); try() }, func() { try(); _ = p.Add(context.Background()) }},
			Check:   func() { assert.Equal(p.t, 2, p.made-len(p.destroyed)) },
		}
	})
}

func TestInterleavedAdmissionActsOnNoOldLimit(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 2, func(p *steppedPool) stepped.Trial {
		p.Clear()
		return steppedThreads(func() { _, _ = p.hold(p.TryBorrow(context.Background())) }, func() {
			p.set(func(c *api.ThingPoolConfig) { c.MaxActive = 0 })
			_, err := p.TryBorrow(context.Background())
			assert.ErrorIs(p.t, err, api.ErrThingPoolExhausted)
		})
	})
}

func TestInterleavedCloseCountsASlotThatIsBeingTaken(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
		p.Clear()
		return steppedThreads(func() { _ = p.Add(context.Background()) }, func() {
			assert.NoError(p.t, p.Shutdown(context.Background()))
			made := p.made
			stepped.Step()
			assert.Len(p.t, p.destroyed, p.made)
			assert.Equal(p.t, made, p.made)
		})
	})
}

func TestInterleavedMakesPastMaxIdleLeaveNoMoreIdle(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		p.Clear()
		p.set(func(c *api.ThingPoolConfig) { c.MaxIdle = 1 })
		return steppedThreads(p.cycle, p.cycle)
	})
}

// A taker can reserve a channel before the giver has sent, and two givers can reserve the same one.
func TestInterleavedChannelWaitsForTheSideThatIsLate(t *testing.T) {
	for name, lifo := range map[string]bool{"newest": true, "oldest": false} {
		interleave(t, []steppedLayout{{name, lifo, false}}, 3, func(p *steppedPool) stepped.Trial {
			p.lendEachOnce()
			a, b := p.take(), p.take()
			p.take()
			p.crowd(2, steppedByRing)
			return steppedThreads(func() { p.giveBack(a) }, func() { p.giveBack(b) }, p.patientCycle)
		})
	}
}

func TestInterleavedEvictorMeetsCallsThatAreStillInFlight(t *testing.T) {
	for name, lifo := range map[string]bool{"newest": true, "oldest": false} {
		interleave(t, []steppedLayout{{name, lifo, false}}, 4, func(p *steppedPool) stepped.Trial {
			p.lendEachOnce()
			a := p.take()
			p.take()
			p.crowd(3, steppedByRing)
			p.set(func(c *api.ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 2 })
			return steppedThreads(p.patientCycle, func() {
				p.giveBack(a)
				assert.NoError(p.t, p.Evict())
			})
		})
	}
}

// The run lowers the ring's limit, and loans then empty the shelf. The limit is raised once the ring is full and open.
func TestInterleavedRingIsShutBeforeItsLimitChanges(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 4, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		p.take()
		p.crowd(3, steppedByRing)
		p.set(func(c *api.ThingPoolConfig) { c.NumTestsPerEvictionRun = 1 })
		assert.NoError(p.t, p.Evict())
		a, b, c := p.take(), p.take(), p.take()
		p.giveBack(a)
		p.giveBack(b)
		return steppedThreads(p.core.Settle, func() { p.take(); p.giveBack(c) })
	})
}

func TestInterleavedRingIsShutBeforeItShrinks(t *testing.T) {
	const size = 17 // so there are 32 channels, which is too many for two objects
	interleave(t, []steppedLayout{steppedFIFO}, size, func(p *steppedPool) stepped.Trial {
		invalidateOne := func() {
			loan := p.take()
			delete(p.held, loan.id)
			assert.NoError(p.t, loan.Invalidate())
		}
		for range size - 3 {
			invalidateOne()
		}
		return steppedThreads(invalidateOne, p.cycle)
	})
}

// The newest fails its idle test, which has kept the one before it on the shelf while the ring was open.
func TestInterleavedRingIsShutBeforeTheShelfGoesBack(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 3, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		loan := p.take()
		p.unfit = 2
		p.crowd(2, steppedByRing)
		p.set(func(c *api.ThingPoolConfig) { c.TestWhileIdle = true })
		return steppedThreads(func() { assert.NoError(p.t, p.Evict()) }, func() { p.giveBack(loan) })
	})
}

// A return and a borrow have each reserved the same channel, and neither has used it when Retire and Add come.
func TestInterleavedLateReturnLeavesNoRetiredObjectIdle(t *testing.T) {
	const size = 3
	interleave(t, []steppedLayout{steppedShared}, size, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		loan := p.take()
		p.take()
		p.Clear()
		p.crowd(1, steppedByRing)
		return stepped.Trial{
			Threads: []func(){
				func() { p.giveBack(loan) },
				func() { _, _ = p.hold(p.TryBorrow(context.Background())) },
				func() { p.Retire(); _ = p.Add(context.Background()) },
			},
			Check: func() {
				if p.NumIdle() > 0 {
					assert.Greater(p.t, p.take().id, size)
				}
			},
		}
	})
}

func TestInterleavedSurvivorKeepsItsPlace(t *testing.T) {
	interleave(t, []steppedLayout{steppedFIFO}, 3, func(p *steppedPool) stepped.Trial {
		p.set(func(c *api.ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 1 })
		evict := func() { assert.NoError(p.t, p.Evict()) }
		return stepped.Trial{
			Threads: []func(){evict, func() { evict(); p.take() }},
			Check:   func() { assert.Less(p.t, p.take().id, p.take().id) },
		}
	})
}

func TestInterleavedLoweredLimitsCatchAReturn(t *testing.T) {
	for name, lower := range map[string]func(*api.ThingPoolConfig){
		"MaxIdle":   func(c *api.ThingPoolConfig) { c.MaxIdle = 1 },
		"MaxActive": func(c *api.ThingPoolConfig) { c.MaxActive = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			interleave(t, steppedLayouts, 3, func(p *steppedPool) stepped.Trial {
				a, b := p.take(), p.take()
				return stepped.Trial{
					Threads: []func(){func() { p.giveBack(a); p.giveBack(b) }, func() { p.set(lower) }},
					Check:   func() { assert.Equal(p.t, 1, p.NumIdle()) },
				}
			})
		})
	}
}

func TestInterleavedReturnsStopAtMaxIdle(t *testing.T) {
	interleave(t, steppedLayouts, 3, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		a, b, c := p.take(), p.take(), p.take()
		p.crowd(2, steppedByRing)
		return steppedThreads(func() { p.giveBack(a); p.giveBack(b) }, func() { p.giveBack(c); p.cycle() })
	})
}

func TestInterleavedEvictorSharesNoObject(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		p.set(func(c *api.ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 1 })
		loan := p.take()
		return steppedThreads(func() { assert.NoError(p.t, p.Evict()) }, func() {
			p.giveBack(loan)
			for range 2 {
				_, err := p.wait(context.Background())
				assert.NoError(p.t, err)
			}
		})
	})
}

func TestInterleavedEvictorSeesTheAgeOfAReturn(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		assert.NoError(p.t, p.Evict()) // ages are kept from now on
		loan := p.take()
		time.Sleep(time.Hour)
		return stepped.Trial{
			Threads: []func(){func() { p.giveBack(loan) }, func() { assert.NoError(p.t, p.Evict()) }},
			Check:   func() { assert.Empty(p.t, p.destroyed) },
		}
	})
}

func TestInterleavedFIFOLendsTheOldest(t *testing.T) {
	const size = 4
	interleave(t, []steppedLayout{steppedFIFO}, size, func(p *steppedPool) stepped.Trial {
		p.cycle()
		second := p.take()
		var lent []int
		take := func() { // the order is now 3, 4, 1
			loan := p.take()
			lent = append(lent, (loan.id+1)%size)
		}
		return stepped.Trial{
			Threads: []func(){func() { take(); p.giveBack(second) }, func() { take(); take() }},
			Check: func() {
				assert.ElementsMatch(p.t, []int{0, 1, 2}, lent)
				assert.Equal(p.t, second.id, p.take().id)
			},
		}
	})
}

func TestInterleavedStatsStayInBounds(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		p.cycle()
		last := p.Stats().Borrowed
		return steppedThreads(p.cycle, func() {
			s := p.Stats()
			assert.GreaterOrEqual(p.t, s.Borrowed, last)
			assert.LessOrEqual(p.t, s.Borrowed, last+1)
			assert.GreaterOrEqual(p.t, s.Active, 0)
			assert.GreaterOrEqual(p.t, s.Idle, 0)
		})
	})
}

func TestInterleavedBackgroundWorkServesTheWaiter(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		p.set(func(c *api.ThingPoolConfig) { c.BackgroundMakes, c.BackgroundDestroys = 1, 1 })
		p.Retire()
		return steppedThreads(func() { p.giveBack(loan) }, p.patientCycle)
	})
}
