//go:build stepped

package pool

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// In these, a borrower's context ends at any step of the errand that runs its hooks.

var errSteppedMake = errors.New("the server is down")

var steppedOneLayout = []steppedLayout{steppedShared}

// impatientCycle is a borrow whose context may end, and its return.
func (p *steppedPool) impatientCycle(ctx context.Context) {
	loan, err := p.wait(ctx)
	if err != nil {
		assert.ErrorIs(p.t, err, context.Canceled)
	}

	p.giveBack(loan)
}

func TestInterleavedErrandKeepsTheObjectThatItMakes(t *testing.T) {
	interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
		p.Clear()
		p.beforeMake = func(ctx context.Context) error {
			stepped.Step()
			return ctx.Err()
		}
		ctx, cancel := context.WithCancel(context.Background())

		return stepped.Trial{
			Threads: []func(){func() { p.impatientCycle(ctx) }, cancel},
			Check: func() {
				assert.Equal(p.t, map[int]int{1: 1}, p.destroyed)
				assert.Zero(p.t, p.Stats().MakeFailed)
			},
		}
	})
}

func TestInterleavedErrandTellsOfAFailedMakeOnce(t *testing.T) {
	interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
		p.Clear()
		p.beforeMake = func(context.Context) error { return errSteppedMake }
		ctx, cancel := context.WithCancel(context.Background())

		var err error
		return stepped.Trial{
			Threads: []func(){func() { _, err = p.wait(ctx) }, cancel},
			Check: func() {
				told := len(p.reported)
				if errors.Is(err, errSteppedMake) {
					told++
				} else {
					assert.ErrorIs(p.t, err, context.Canceled)
				}

				assert.EqualValues(p.t, p.Stats().MakeFailed, told, "the borrower or OnError is told")
			},
		}
	})
}

// The second borrow waits if the make that was left still has the slot.
func TestInterleavedErrandServesTheNextBorrower(t *testing.T) {
	for name, outcome := range map[string]error{"made": nil, "failed": errSteppedMake} {
		t.Run(name, func(t *testing.T) {
			interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
				p.Clear()
				ctx, cancel := context.WithCancel(context.Background())
				p.beforeMake = func(context.Context) error {
					p.beforeMake = nil
					cancel()

					return outcome
				}

				return stepped.Trial{
					Threads: []func(){func() { p.impatientCycle(ctx); p.patientCycle() }},
					Check:   func() { assert.Equal(p.t, 2, p.made) },
				}
			})
		})
	}
}

func TestInterleavedErrandThatWasLeftEndsAtClose(t *testing.T) {
	interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
		p.Clear()
		ctx, cancel := context.WithCancel(context.Background())

		isMaking := false
		p.beforeMake = func(ctx context.Context) error {
			isMaking = true
			cancel()
			<-stepped.From(ctx.Done())
			isMaking = false

			return nil
		}

		return steppedThreads(func() {
			_, err := p.wait(ctx)
			assert.Error(p.t, err)
		}, func() {
			assert.NoError(p.t, p.Shutdown(context.Background()))
			assert.False(p.t, isMaking, "a make runs after Shutdown")
			assert.Len(p.t, p.destroyed, p.made)
		})
	})
}

func TestInterleavedErrandKeepsAnObjectThatPassesItsCheck(t *testing.T) {
	interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
		p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow, c.HookTimeout = true, time.Second })
		ctx, cancel := context.WithCancel(context.Background())

		return stepped.Trial{
			Threads: []func(){func() { p.impatientCycle(ctx) }, cancel},
			Check:   func() { assert.Empty(p.t, p.destroyed) },
		}
	})
}

func TestInterleavedErrandDestroysAnObjectThatFailsItsCheck(t *testing.T) {
	interleave(t, steppedOneLayout, 1, func(p *steppedPool) stepped.Trial {
		p.unfit = 1
		p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow, c.HookTimeout = true, time.Second })
		ctx, cancel := context.WithCancel(context.Background())

		// A borrower that stays asks again. Its make fails, or the search would have one more errand.
		p.beforeMake = func(context.Context) error { return context.Canceled }

		return stepped.Trial{
			Threads: []func(){func() { p.impatientCycle(ctx) }, cancel},
			Check: func() {
				assert.Zero(p.t, p.loans)
				assert.Equal(p.t, p.validated[p.unfit], p.destroyed[p.unfit] == 1, "it is destroyed if it was checked")
			},
		}
	})
}
