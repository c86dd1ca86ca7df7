//go:build go1.22

package pool

import (
	"errors"
	"runtime"
	"strconv"
	"strings"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// ReconfigureLocked puts config in force for the group. Each core must then adopt it.
func (g *Group) ReconfigureLocked(config api.ThingPoolConfig) error {
	if config.LIFO != g.settings.LIFO {
		return errors.New("ThingPool: LIFO cannot change once the pool exists")
	}

	g.installLocked(newSettings(config, g.settings, g.Tasks.Now()))

	return nil
}

// adoptSettingsLocked brings c under the group's settings.
// It condemns idle objects, oldest first, until their limits hold or none is idle.
func (c *Core) adoptSettingsLocked() (surplus []*Object) {
	s := c.group.settings
	old := c.settings.Swap(s)

	c.store.SetLimit(s.idleLimit) // this shuts the store, so no return slips in under the old limit

	// More slots than MaxActive may be taken for another reason, which is Grow.
	wasLowered := s.slotLimit < old.slotLimit || c.isOverMaxActive
	c.isOverMaxActive = wasLowered && c.slots.Taken() > s.slotLimit

	for c.store.Idle() > s.idleLimit || c.hasSurplusLocked() {
		o := c.condemnOldestLocked()
		if o == nil {
			break
		}
		surplus = append(surplus, o)
	}

	return surplus
}

// An Editor is one call of Reconfigure. It runs its edit with no lock held, and again if the config has changed
// meanwhile. That would never end if the edit itself made the change each time, by a Reconfigure of its own.
//
// No count of attempts could tell that from bad luck among concurrent calls, but the goroutine does: while
// an editor waits for its edit, only that edit can change the config from the editor's goroutine.
type Editor struct {
	goroutine      uint32 // the low bits of its number
	overtookItself bool
}

// NewEditor returns the editor of the calling goroutine's Reconfigure.
func NewEditor() Editor {
	var stack [64]byte // it begins "goroutine 18 [running]:"
	length := runtime.Stack(stack[:], false)
	words := strings.Fields(string(stack[:length]))
	number, _ := strconv.ParseUint(words[1], 10, 64)

	return Editor{goroutine: uint32(number)}
}

// SignLocked records that e is changing the config.
func (e *Editor) SignLocked(g *Group) { g.lastEditor = e.goroutine }

// RetryLocked follows a change of the config during e's edit. It gives an error if running the edit again is futile.
func (e *Editor) RetryLocked(g *Group) error {
	if g.lastEditor != e.goroutine {
		return nil
	}

	if e.overtookItself { // once is no fault: the edit may find nothing left to do in its second run
		return errors.New("ThingPool: the edit passed to Reconfigure calls Reconfigure itself, " +
			"and changes the config each time it runs; make every change in one edit")
	}
	e.overtookItself = true

	return nil
}
