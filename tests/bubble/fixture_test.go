package bubble

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const (
	soon     = 2 * time.Millisecond // the period of a timer that a test awaits in real time
	patience = time.Minute          // after which an event is taken never to come
)

type edit = func(*thing.ThingPoolConfig)

// A place runs a step of a test. It returns once a bubble has no goroutine left.
type place func(t *testing.T, step func(*testing.T))

func outside(t *testing.T, step func(*testing.T)) { step(t) }

func inside(t *testing.T, step func(*testing.T)) { synctest.Test(t, step) }

// insideAtALaterDate is a bubble whose test has set the clock to after today.
func insideAtALaterDate(t *testing.T, step func(*testing.T)) {
	date := time.Now().AddDate(3, 0, 0)

	inside(t, func(t *testing.T) {
		time.Sleep(time.Until(date))
		step(t)
	})
}

// tours have each place come first, and follow each other.
var tours = map[string][]place{
	"inside first":  {inside, outside, inside, inside, outside},
	"outside first": {outside, inside, inside, outside, inside},
}

// settings each give the config for a pool that lends up to size objects at once.
var settings = map[string]func(c *thing.ThingPoolConfig, size int){
	"defaults":       func(*thing.ThingPoolConfig, int) {},
	"sized":          sized(rig.Defaults),
	"ForMemory":      func(c *thing.ThingPoolConfig, _ int) { c.ForMemory() },
	"ForConnections": (*thing.ThingPoolConfig).ForConnections,
	"ForConnections, always checking": func(c *thing.ThingPoolConfig, size int) {
		c.ForConnections(size)
		c.TestOnBorrow, c.TestOnReturn = true, true
	},
	"LeakAfter":       sized(func(c *thing.ThingPoolConfig) { c.LeakAfter = time.Hour }),
	"maintenance":     sized(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns, c.MinIdle = time.Hour, 1 }),
	"BackgroundMakes": sized(func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 2 }),
	"MakeBackoff":     sized(func(c *thing.ThingPoolConfig) { c.MakeBackoff = time.Second }),
}

func sized(more edit) func(*thing.ThingPoolConfig, int) {
	return func(c *thing.ThingPoolConfig, size int) {
		rig.Sized(size)(c)
		more(c)
	}
}

// subject is a pool whose hooks only count. A rig.Rig would not do, as it belongs to one bubble.
type subject struct {
	rig.Lender

	made, destroyed, leaks atomic.Int64
	makeFails              atomic.Bool
}

// newSubject must be called outside. The test ends with a Shutdown there, which must find nothing left.
func newSubject(t *testing.T, open rig.Opener, edit edit) *subject {
	p := &subject{}
	p.Lender = open(p.factory(), edit)
	t.Cleanup(func() { p.shutDown(t) })

	return p
}

func (p *subject) factory() thing.ThingPoolFactory {
	return thing.ThingPoolFactory{
		Make: func(context.Context) (*thing.Thing, error) {
			if p.makeFails.Load() {
				return nil, rig.ErrScripted
			}

			return &thing.Thing{ID: int(p.made.Add(1))}, nil
		},
		Validate: func(context.Context, *thing.Thing) error { return nil },
		Destroy:  func(context.Context, *thing.Thing) error { p.destroyed.Add(1); return nil },
		OnError:  func(error) {},
		OnLeak:   func(thing.ThingPoolLeak) { p.leaks.Add(1) },
	}
}

// onEachKind runs test on a plain pool and on one key of a keyed pool, under LIFO and under FIFO.
func onEachKind(t *testing.T, edit edit, test func(*testing.T, *subject)) {
	t.Helper()

	for kind, open := range map[string]rig.Opener{"plain": rig.OpenPlain, "keyed": rig.OpenOneKey} {
		for order, lifo := range map[string]bool{"lifo": true, "fifo": false} {
			t.Run(kind+" "+order, func(t *testing.T) {
				test(t, newSubject(t, open, func(c *thing.ThingPoolConfig) { edit(c); c.LIFO = lifo }))
			})
		}
	}
}

// underEachSetting is onEachKind, for each of settings.
func underEachSetting(t *testing.T, size int, test func(*testing.T, *subject)) {
	t.Helper()

	for name, set := range settings {
		t.Run(name, func(t *testing.T) {
			onEachKind(t, func(c *thing.ThingPoolConfig) { set(c, size) }, test)
		})
	}
}

func (p *subject) shutDown(t *testing.T) {
	if t.Failed() { // loans may be left
		return
	}

	// It has no deadline, as one by a bubble's clock would pass before the goroutines from outside had ended.
	require.NoError(t, p.Shutdown(context.Background()))
	assert.Equal(t, p.made.Load(), p.destroyed.Load(), "objects made, and destroyed")
}

func (p *subject) borrow(t *testing.T) thing.ThingPoolLease {
	lease, err := p.Borrow(t.Context())
	require.NoError(t, err)

	return lease
}

// borrowMany begins n loans, of different objects. Past MaxActive it uses Get, so that none waits.
func (p *subject) borrowMany(t *testing.T, n int) []thing.ThingPoolLease {
	room := rig.Limit(p.Config().MaxActive) - p.NumActive()
	leases := make([]thing.ThingPoolLease, n)
	lent := make(map[*thing.Thing]bool, n)

	for i := range leases {
		if i < room {
			leases[i] = p.borrow(t)
		} else {
			leases[i] = p.Get()
		}
		lent[leases[i].Value()] = true
	}
	require.Equal(t, n, len(lent), "different objects")

	return leases
}

// burst has n objects on loan at once, and returns them.
func (p *subject) burst(t *testing.T, n int) { rig.ReturnAll(p.borrowMany(t, n)) }

// await looks until the event has come, on the clock of the caller's place.
func await(t *testing.T, event string, hasCome func() bool) {
	t.Helper()

	for end := time.Now().Add(patience); !hasCome(); time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(end), "never came: %s", event)
	}
}
