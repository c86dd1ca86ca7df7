//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// ThingPoolLease is the right to use one object. It is a small value, safe to copy: the first Return, Invalidate or
// Detach on any copy ends the loan. The zero lease has ended. After Return or Invalidate, the object must not be used.
type ThingPoolLease struct {
	core  *Core
	entry *store.Entry
	stamp uint64
}

// Value returns the object. It panics once the lease has ended.
func (l ThingPoolLease) Value() bound.V {
	if l.Ended() {
		panic(api.ErrThingPoolReturned)
	}
	return l.entry.Value
}

// Ended reports whether the loan is over.
func (l ThingPoolLease) Ended() bool { return l.entry == nil || l.entry.Stamp() != l.stamp }

// Return gives the object back. It is validated under TestOnReturn, passivated and reset, and is destroyed if that
// fails or the pool has no room for it. Return does nothing once the lease has ended, so it is safe to defer.
func (l ThingPoolLease) Return() {
	c, e := l.core, l.entry
	if e == nil {
		return
	}
	word, ended := e.End(l.stamp)
	if !ended {
		return
	}
	s := c.settings.Load()
	if !s.quickReturn {
		c.unwatch(e)
		_ = c.takeBack(context.Background(), s, e) // OnError has been told
		return
	}
	if bound.Bound&bound.HookReset != 0 && s.onReturn != 0 {
		resetting := e // as hooks.Runner does, without the cost of a call
		defer func() {
			if resetting != nil {
				c.spoil(context.Background(), resetting, true)
			}
		}()
		err := bound.Reset(e.Value)
		resetting = nil
		if err != nil {
			c.dropUnreset(e, err)
			return
		}
	}
	if s.keepsAges {
		e.IdleSince = c.group.Tasks.Now()
	}
	if !c.store.TryPush(e, word) && !c.store.Put(e) {
		c.place(context.Background(), e)
	}
}

// dropUnreset destroys an object whose reset gave err, as it may still hold its borrower's data.
func (c *Core) dropUnreset(e *store.Entry, err error) {
	ctx := context.Background()
	c.spoil(ctx, e, false)
	c.Drop(ctx, e, hooks.Labelled(bound.HookReset, e.Value, err))
}

// Invalidate destroys the object, frees its slot, and gives destroy's error, or [api.ErrThingPoolReturned] once the lease has ended.
func (l ThingPoolLease) Invalidate() error {
	if l.entry == nil || !l.end(&l.core.totals.DestroyedInvalidated) {
		return api.ErrThingPoolReturned
	}
	defer l.core.free(l.entry)
	return l.core.callDestroy(context.Background(), l.entry)
}

// Detach ends the loan and frees the slot, and the caller keeps the object. No hook runs. It panics once the lease has ended.
func (l ThingPoolLease) Detach() bound.V {
	if l.entry == nil || !l.end(&l.core.totals.Detached) {
		panic(api.ErrThingPoolReturned)
	}
	l.core.free(l.entry)
	return l.entry.Value
}

// end ends the loan and condemns the object, unless the lease has ended.
func (l ThingPoolLease) end(fate *uint64) (ended bool) {
	if _, ended = l.entry.End(l.stamp); ended {
		l.core.unwatch(l.entry)
		l.core.condemn(l.entry, fate)
	}
	return ended
}
