//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// Close is the pool's Close.
func (g *Group) Close() error {
	DropAll(g.closeCores())
	return nil
}

// Shutdown is the pool's Shutdown.
func (g *Group) Shutdown(ctx context.Context) error {
	condemned := g.closeCores()

	// A destroy hook may outlast ctx, so it cannot run in this goroutine.
	if len(condemned) > 0 && condemned[0].core.hasDestroy() {
		g.Tasks.Go(func() { DropApart(condemned) })
	} else {
		DropAll(condemned)
	}

	return g.Tasks.Wait(ctx)
}

// closeCores closes the pool, and returns the objects that were idle.
// The store and admission then stay shut for good, so every later call comes to the mutex and learns of it.
func (g *Group) closeCores() (condemned []*Object) {
	defer g.endLifetime()

	g.LockWithoutCores()
	defer g.Unlock()

	if wasClosed := g.closed.Swap(true); !wasClosed {
		g.stopUpkeepLocked()
		g.Tasks.Close()
	}

	// A second call goes through the cores too, as the first may not have reached them all.
	return g.condemnInEachCoreLocked((*Core).closeLocked)
}

func (c *Core) closeLocked() (condemned []*Object) {
	condemned = c.clearLocked()
	c.topUps.isPrepared = false
	c.topUps.isInUse = false

	c.dismissAllLocked(api.ErrThingPoolClosed)
	c.tasks.Stop(&c.waitAlarm)

	return condemned
}
