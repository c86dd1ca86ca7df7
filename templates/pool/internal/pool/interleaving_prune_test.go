//go:build stepped

package pool

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A timer is no step, so in these the alarm of pruning does nothing, and a thread calls its job.

const steppedIdleLimit = time.Minute

// pruneBy sets limits, and lets twice the idle limit pass.
func (p *steppedPool) pruneBy(edit func(*api.ThingPoolConfig)) {
	p.set(edit)
	p.group.upkeep.pruning.alarm.Job = func() {}

	time.Sleep(2 * steppedIdleLimit)
}

func trimming(c *api.ThingPoolConfig) { c.TrimAfter = steppedIdleLimit }

func (p *steppedPool) checkPruningIsDue() {
	due := p.group.upkeep.pruning.alarm.Due()
	assert.True(p.t, p.core.now() < due && due != tasks.Never, "no alarm is set for an idle object")
}

// The object is either lent or destroyed. Either way, what the borrower returns is kept, and pruned later.
func TestInterleavedPruneAndBorrowShareOneIdleObject(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		p.pruneBy(trimming)

		var loan steppedLoan
		return stepped.Trial{
			Threads: []func(){p.group.prune, func() {
				loan, _ = p.wait(context.Background())
				p.giveBack(loan)
			}},
			Check: func() {
				assert.Equal(p.t, 1, p.NumIdle())
				assert.Zero(p.t, p.destroyed[loan.id])
				p.checkPruningIsDue()
			},
		}
	})
}

// If the prune comes first it leaves nothing idle and stops the alarm, which the return must then set.
func TestInterleavedPruneLeavesNoReturnUnwatched(t *testing.T) {
	for name, limit := range map[string]func(*api.ThingPoolConfig){
		"TrimAfter":   trimming,
		"MaxIdleTime": func(c *api.ThingPoolConfig) { c.MaxIdleTime = steppedIdleLimit },
	} {
		t.Run(name, func(t *testing.T) {
			interleave(t, steppedLayouts, 2, func(p *steppedPool) stepped.Trial {
				loan := p.take()
				p.pruneBy(limit)

				return stepped.Trial{
					Threads: []func(){p.group.prune, func() { p.giveBack(loan) }},
					Check: func() {
						assert.Len(p.t, p.destroyed, 1)
						assert.Zero(p.t, p.destroyed[loan.id])
						p.checkPruningIsDue()
					},
				}
			})
		})
	}
}

// With nothing else to destroy, no later step of the prune can set the alarm in the return's place.
func TestInterleavedPruneOfNothingIsWokenByAReturn(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()
		p.pruneBy(trimming)

		return stepped.Trial{
			Threads: []func(){p.group.prune, func() { p.giveBack(loan) }},
			Check:   p.checkPruningIsDue,
		}
	})
}

// MinIdle spares the first object, so there is no alarm until the second, whose slot could be taken with no lock.
func TestInterleavedPruneIsSetByTheMakePastMinIdle(t *testing.T) {
	interleave(t, steppedOneLayout, 2, func(p *steppedPool) stepped.Trial {
		p.Clear()
		p.pruneBy(func(c *api.ThingPoolConfig) { c.TrimAfter, c.MinIdle = steppedIdleLimit, 1 })

		add := func() { assert.NoError(p.t, p.Add(context.Background())) }

		return stepped.Trial{Threads: []func(){add, add}, Check: p.checkPruningIsDue}
	})
}
