//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// Add is the pool's Add.
func (c *Core) Add(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}

	if !c.slots.TryTake() {
		c = c.lockCurrent()
		err := c.admitUnaskedLocked(c.settings.Load().WhenExhausted)
		c.unlock()

		if err != nil {
			return err
		}
	}

	_, err := c.makeAndTakeIn(hooks.Caller{Context: ctx})

	return err
}

// admitUnaskedLocked takes a slot for an object that no borrower has asked for. It comes after every waiter.
func (c *Core) admitUnaskedLocked(action api.ThingPoolAction) error {
	if c.isClosed() {
		return api.ErrThingPoolClosed
	}

	a := c.newcomerLocked(action)
	a.sparesIdle = true

	if ok, _ := c.findSlotLocked(a); ok {
		c.takeSlotLocked()
		return nil
	}

	if f := c.backsOffLocked(a.ahead); f != nil {
		return f.err
	}

	return c.refusalLocked()
}

// makeAndTakeIn fills a slot that the caller holds, for no borrower. refusal is the error of a check.
// err is make's, or says that the pool has closed meanwhile, and so keeps nothing.
func (c *Core) makeAndTakeIn(by hooks.Caller) (refusal, err error) {
	o, err := c.makeObject(by, c.settings.Load())
	if err != nil {
		return nil, err
	}

	refusal = c.takeIn(by, c.settings.Load(), o)
	if c.isClosed() {
		return refusal, api.ErrThingPoolClosed
	}

	return refusal, nil
}
