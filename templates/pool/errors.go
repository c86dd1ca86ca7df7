//go:build go1.22

package pool

import (
	"errors"
	"fmt"
)

// Match these with [errors.Is]: the pool wraps them to add detail.
var (
	// ErrThingPoolExhausted means that MaxActive allows no new object, and the call
	// cannot wait for one: ThingPoolFail, TryBorrow, MaxWaiters, or Add.
	ErrThingPoolExhausted = errors.New("ThingPool: exhausted under MaxActive")
	// ErrThingPoolTimeout means that MaxWait passed. It also matches ErrThingPoolExhausted.
	ErrThingPoolTimeout = fmt.Errorf("%w: MaxWait passed", ErrThingPoolExhausted)
	// ErrThingPoolClosed means that Close has been called.
	ErrThingPoolClosed = errors.New("ThingPool: closed")
	// ErrThingPoolInvalid means that a new object failed a hook, whose error comes with it.
	ErrThingPoolInvalid = errors.New("ThingPool: new object is invalid")
	// ErrThingPoolReturned means that the lease had already ended.
	ErrThingPoolReturned = errors.New("ThingPool: lease has ended")
	// ErrThingPoolDiscard is for a hook, or the function passed to Do, to have the
	// object destroyed. OnError is not told of it, and the pool never raises it.
	ErrThingPoolDiscard = errors.New("ThingPool: discard this object")
)
