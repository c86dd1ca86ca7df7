//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Return gives the object back. It is validated under TestOnReturn, passivated and reset, and is destroyed if that
// fails or a limit forbids keeping it. Return does nothing once the lease has ended, so it is safe to defer.
func (l ThingPoolLease) Return() {
	o := l.object
	if o == nil {
		return
	}

	c := o.core
	s := c.settings.Load()

	seen, ended := o.entry.EndLoan(l.stamp)
	if !ended {
		return
	}
	o.value = l.value

	if !s.returnsBare {
		c.returnWithSteps(s, o, seen)
		return
	}

	// This is checkOrDrop for the bound checks. It is written out, as each call adds a tenth to the cost of a loan.
	if boundOnReturn != 0 {
		checking := o
		defer func() {
			if checking != nil {
				checking.dropAfterCrash(plainCaller())
			}
		}()

		hook, err := callBoundOnReturn(l.value)
		checking = nil
		if err != nil {
			c.dropRefused(o, hook, err)
			return
		}
	}

	if !c.store.TryPush(&o.entry, seen) && !c.store.Put(&o.entry) { // this is putBack, written out
		o.noteLoanEnd()
		c.place(plainCaller(), o)
	}
}

// boundOnReturn is a constant, so that a type pays nothing for a hook that it lacks.
const boundOnReturn = bound.Bound & (bound.HookPassivate | bound.HookReset)

// callBoundOnReturn calls those hooks, up to the first that fails, which it names.
func callBoundOnReturn(v bound.V) (last bound.Hooks, err error) {
	if boundOnReturn&bound.HookPassivate != 0 {
		if err := bound.Passivate(context.Background(), v); err != nil {
			return bound.HookPassivate, err
		}
	}

	return bound.HookReset, bound.Reset(v) // which does nothing if none is bound
}

// returnWithSteps goes on with a Return that has more to do than call the bound checks. seen is what EndLoan gave.
func (c *Core) returnWithSteps(s *settings, o *Object, seen store.CacheWord) {
	if !s.returnsQuickly {
		o.noteLoanEnd()
		c.group.unwatchLoan(o)
		_ = c.takeIn(plainCaller(), s, o) // OnError has been told

		return
	}

	// This is checkOrDrop for passivate and reset.
	returned := false
	defer func() {
		if !returned {
			o.dropAfterCrash(plainCaller())
		}
	}()

	var err error
	hook := bound.HookPassivate
	if s.onReturn.Has(hook) {
		err = c.hooks.Passivate(context.Background(), o.value)
	}
	if err == nil && s.onReturn.Has(bound.HookReset) {
		hook = bound.HookReset
		err = bound.Reset(o.value)
	}
	returned = true

	if err != nil {
		c.dropRefused(o, hook, err)
		return
	}

	// This must come before the push, after which o may be another goroutine's.
	if s.keepsAges {
		o.idleSince = c.now()
	}

	if !c.store.TryPush(&o.entry, seen) {
		c.putBack(o)
	}
}

// putBack finds a place for an object whose loan has ended, and that has passed its checks.
func (c *Core) putBack(o *Object) {
	if !c.store.Put(&o.entry) {
		o.noteLoanEnd()
		c.place(plainCaller(), o)
	}
}

// dropRefused drops an object that has come back, and whose hook gave err.
func (c *Core) dropRefused(o *Object, hook bound.Hooks, err error) {
	o.noteLoanEnd()
	c.condemnAndDrop(plainCaller(), o, fateBad, hooks.Labelled(hook, o.value, err))
}
