//go:build go1.22

package pool

import (
	"container/list"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/budget"
)

// A Roster is the cores of a keyed pool, by key.
type Roster struct {
	Cores sync.Map // of *Core, by key. Only the roster changes it, under the mutex
	Group Group

	// The group's mutex guards the rest.
	ledger       budget.Ledger
	errExhausted error              // names MaxTotal
	failed       list.List          // of the members that are kept only for their failed makes, oldest first
	ofForgotten  api.ThingPoolStats // the totals of the members that are gone
}

// A key that holds nothing is remembered, if its last make failed, so that its next callers do not all try again.
const (
	failedKeyMemory = time.Minute // since its last call
	mostFailedKeys  = 1024
)

// find returns the core of a key, or nil. It needs no lock.
func (r *Roster) find(key bound.K) *Core {
	found, _ := r.Cores.Load(key)
	c, _ := found.(*Core)

	return c
}

// FindOrAddLocked returns the core of a key. One that is added has the given factory.
func (r *Roster) FindOrAddLocked(key bound.K, f api.ThingPoolFactory) *Core {
	if c := r.find(key); c != nil {
		return c
	}

	m := &member{roster: r, key: key}
	m.account.Open(m, r.Group.Tasks.Now())

	r.Group.addCoreLocked(&m.core, f, m)
	r.Cores.Store(key, &m.core)

	return &m.core
}

// Remove is the keyed pool's Remove.
func (r *Roster) Remove(key bound.K) {
	c := r.find(key)
	if c == nil {
		return
	}

	c = c.lockCurrent()
	memberOf(c).startAfresh()
	condemned := c.retireLocked()
	c.unlock()

	DropAll(condemned)
}

// Keys is the keyed pool's Keys.
func (r *Roster) Keys() (keys []bound.K) {
	r.Group.LockWithoutCores()
	r.forgetFailedLocked()
	cores := slices.Clone(r.Group.cores)
	r.Group.Unlock()

	for _, c := range cores {
		keys = append(keys, memberOf(c).key)
	}

	return keys
}

// SetMaxTotalLocked changes the cap. FitLimitsLocked must follow, if there are members.
func (r *Roster) SetMaxTotalLocked(maxTotal int) {
	r.ledger.SetLimit(limitOf(maxTotal))

	text := fmt.Sprintf("ThingPool: exhausted under MaxTotal %d", maxTotal)
	r.errExhausted = api.Reworded(text, api.ErrThingPoolExhausted)
}

// FitLimitsLocked brings every key under a new config, and condemns the idle objects that are over its limits.
// It may release the mutex meanwhile.
func (r *Roster) FitLimitsLocked() (surplus []*Object) {
	surplus = r.Group.condemnInEachCoreLocked(func(c *Core) []*Object {
		condemned := c.adoptSettingsLocked()
		memberOf(c).report()

		return condemned
	})

	for step := 1; r.ledger.HasSurplus() && r.ledger.HasStocked(); step++ {
		if o := r.nextGiverLocked().giveUpIdle(); o != nil {
			surplus = append(surplus, o)
		}

		r.Group.breatheLocked(step)
	}

	return surplus
}

// nextGiverLocked returns the stocked member to ask for an idle object, by preference one that has not lent lately.
func (r *Roster) nextGiverLocked() *member {
	const mostSpared = 64 // so that the mutex is not held for long

	m := ownerOf(r.ledger.FirstStocked())
	for range mostSpared {
		if !r.ledger.Spare(&m.account, m.core.loansLocked()) {
			break
		}

		m = ownerOf(r.ledger.FirstStocked())
	}

	return m
}

// forgetFailedLocked forgets the members that have been remembered for long enough, or are too many.
// It needs no timer, as there are few of them, and every call that could see one comes here first.
func (r *Roster) forgetFailedLocked() {
	for r.failed.Len() > 0 {
		oldest := r.failed.Front().Value.(*member)

		isRecent := r.Group.Tasks.Now()-oldest.emptySince < failedKeyMemory
		if isRecent && r.failed.Len() <= mostFailedKeys {
			return
		}

		r.forgetLocked(oldest)
	}
}

// forgetLocked forgets a member that has no slot and no waiter.
func (r *Roster) forgetLocked(m *member) {
	m.isForgotten = true
	m.startAfresh()
	m.leaveFailed()

	r.ledger.Unstock(&m.account)
	r.Cores.Delete(m.key)
	r.Group.removeCoreLocked(&m.core)

	addStats(&r.ofForgotten, m.core.statsLocked())
}

func (g *Group) removeCoreLocked(c *Core) {
	g.Tasks.Stop(&c.waitAlarm) // Close will not find it

	last := len(g.cores) - 1
	g.cores[c.index] = g.cores[last]
	g.cores[c.index].index = c.index
	g.cores[last] = nil
	g.cores = g.cores[:last]

	if isMostlyEmpty := len(g.cores) < cap(g.cores)/4; isMostlyEmpty {
		g.cores = slices.Clone(g.cores)
	}

	if last == 0 && g.upkeep != nil {
		g.Tasks.Stop(&g.upkeep.pruning.alarm)
	}
}
