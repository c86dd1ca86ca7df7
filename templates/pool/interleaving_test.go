//go:build stepped

package pool

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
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
				p.set(func(c *ThingPoolConfig) { c.TestOnBorrow = test })
				loan := p.take()
				ctx, cancel := context.WithCancel(context.Background())
				return steppedThreads(func() { p.giveBack(loan) }, func() {
					if _, err := p.wait(ctx); err != nil {
						assert.ErrorIs(p.t, err, context.Canceled)
					}
				}, func() {
					if p.Stats().Waiting > 0 { // with both of its channels ready, a select would be random
						defer cancel()
					}
					stepped.Step()
				})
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
				assert.ErrorIs(p.t, err, ErrThingPoolClosed)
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
				p.giveBack(fresh) // opens a front
			}},
			Check: func() { assert.Equal(p.t, map[int]int{1: 1, 2: 1}, p.destroyed) },
		}
	})
}

func TestInterleavedSeatThatChangesHandsLendsItsNewEntry(t *testing.T) {
	for name, test := range map[string]bool{"popTop": false, "pop": true} {
		t.Run(name, func(t *testing.T) {
			interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
				p.set(func(c *ThingPoolConfig) { c.TestOnBorrow = test })
				p.Clear()
				assert.NoError(p.t, p.Add(context.Background())) // into an open word, with no tally
				return steppedThreads(p.patientCycle, func() {
					p.Clear()
					_ = p.Add(context.Background()) // puts the same number in the same word
				})
			})
		})
	}
}

func TestInterleavedLoweredLimitsCatchAReturn(t *testing.T) {
	for name, lower := range map[string]func(*ThingPoolConfig){
		"MaxIdle":   func(c *ThingPoolConfig) { c.MaxIdle = 1 },
		"MaxActive": func(c *ThingPoolConfig) { c.MaxActive = 1 },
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
		a, b, c := p.take(), p.take(), p.take()
		p.set(func(c *ThingPoolConfig) { c.MaxIdle = 2 })
		return steppedThreads(func() { p.giveBack(a); p.giveBack(b) }, func() { p.giveBack(c); p.cycle() })
	})
}

func TestInterleavedEvictorSharesNoObject(t *testing.T) {
	interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
		p.set(func(c *ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 1 })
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
	// With these sizes, the borrows use up a word while another one fills.
	for name, size := range map[string]int{"one word": 8, "two words": 10, "parked words": 18} {
		t.Run(name, func(t *testing.T) {
			interleave(t, []steppedLayout{steppedFIFO}, size, func(p *steppedPool) stepped.Trial {
				for range 6 {
					p.cycle()
				}
				seventh := p.take()
				var lent []int
				take := func() {
					loan := p.take()
					lent = append(lent, (loan.id+size-8)%size) // its place in the order
				}
				return stepped.Trial{
					Threads: []func(){func() { take(); p.giveBack(seventh) }, func() { take(); take() }},
					Check: func() {
						assert.ElementsMatch(p.t, []int{0, 1, 2}, lent)
						for range size - 3 {
							take()
							assert.Equal(p.t, len(lent)-1, lent[len(lent)-1])
						}
					},
				}
			})
		})
	}
}

func TestInterleavedStatsStayInBounds(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
		for range 63 { // the next loan wraps the word's tally
			p.cycle()
		}
		last := p.Stats().Borrowed
		return steppedThreads(p.cycle, func() {
			s := p.Stats()
			assert.GreaterOrEqual(p.t, s.Borrowed, last)
			assert.LessOrEqual(p.t, s.Borrowed, last+1)
		})
	})
}

func TestInterleavedStatsCountAMovingEntryOnce(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 9, func(p *steppedPool) stepped.Trial {
		ninth := p.take()
		return steppedThreads(func() {
			eighth := p.take()
			p.currentFront().top.Store(1) // as a push that was held up might
			p.giveBack(ninth)
			p.giveBack(eighth)
		}, func() { assert.GreaterOrEqual(p.t, p.Stats().Active, 0) })
	})
}
