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

// In these, a make ends under MakeBackoff just as a borrower comes. No time passes, so a pause that begins never ends.

const steppedBackoff = time.Second

// failOnce turns on MakeBackoff, fails a make, and lets some time pass. No object is left idle.
func (p *steppedPool) failOnce(since time.Duration) {
	p.Clear()
	p.set(func(c *api.ThingPoolConfig) { c.MakeBackoff = steppedBackoff })
	p.beforeMake = func(context.Context) error { return errSteppedMake }

	assert.ErrorIs(p.t, p.Add(context.Background()), errSteppedMake)
	time.Sleep(since)
}

// failToBorrow is a borrow that must get the make's error, from its own or as the pool backs off.
func (p *steppedPool) failToBorrow() {
	_, err := p.wait(context.Background())
	assert.ErrorIs(p.t, err, errSteppedMake)
}

func TestInterleavedBackOffBeginsWithTheFirstFailure(t *testing.T) {
	interleave(t, steppedOneLayout, 2, func(p *steppedPool) stepped.Trial {
		p.Clear()
		p.set(func(c *api.ThingPoolConfig) { c.MakeBackoff = steppedBackoff })

		makes := 0
		p.beforeMake = func(context.Context) error {
			makes++
			return errSteppedMake
		}
		failTwice := func() { p.failToBorrow(); p.failToBorrow() }

		return stepped.Trial{
			Threads: []func(){failTwice, failTwice},
			Check:   func() { assert.LessOrEqual(p.t, makes, 2, "only a first borrow may make") },
		}
	})
}

// Soon after a failure the newcomer fails at once. Long after, it waits for the retry, and must hear of its failure.
func TestInterleavedBackOffAllowsOneRetry(t *testing.T) {
	for name, since := range map[string]time.Duration{"soon after": steppedBackoff, "long after": time.Hour} {
		t.Run(name, func(t *testing.T) {
			interleave(t, steppedOneLayout, 2, func(p *steppedPool) stepped.Trial {
				p.failOnce(since)

				return stepped.Trial{
					Threads: []func(){p.failToBorrow, p.failToBorrow},
					Check:   func() { assert.EqualValues(p.t, 2, p.Stats().MakeFailed) },
				}
			})
		})
	}
}

func TestInterleavedBackOffLeavesTheNewcomerToWaitForALoan(t *testing.T) {
	interleave(t, steppedOneLayout, 3, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		p.failOnce(steppedBackoff)

		retry := func() { _ = p.Add(context.Background()) }
		newcomer := func() {
			if _, err := p.wait(context.Background()); err != nil { // it had the retry itself
				assert.NotContains(p.t, err.Error(), "backing off")
			}
		}

		return stepped.Trial{
			Threads: []func(){func() { retry(); p.giveBack(loan) }, newcomer},
			Check:   func() { assert.EqualValues(p.t, 2, p.Stats().MakeFailed) },
		}
	})
}

// Nothing is returned, so only the success can wake the borrower that came second.
func TestInterleavedBackOffEndsWithASuccess(t *testing.T) {
	interleave(t, steppedOneLayout, 3, func(p *steppedPool) stepped.Trial {
		p.take()
		p.failOnce(steppedBackoff)

		isRetrying, hasSucceeded := false, false
		p.beforeMake = func(context.Context) error {
			assert.False(p.t, isRetrying, "a make began beside the retry")

			isRetrying = !hasSucceeded
			stepped.Step()
			isRetrying, hasSucceeded = false, true

			return nil
		}

		keep := func() {
			_, err := p.wait(context.Background())
			assert.NoError(p.t, err)
		}

		return steppedThreads(keep, keep)
	})
}
