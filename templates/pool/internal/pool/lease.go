//go:build go1.22

package pool

import (
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// ThingPoolLease is the right to use one object. It is a small value, safe to copy: the first Return, Invalidate or
// Detach on any copy ends the loan. The zero lease has ended. After Return or Invalidate, the object must not be used.
type ThingPoolLease struct {
	object *Object
	stamp  store.Stamp
	value  bound.V
}

// lease returns the lease of a loan that has just begun. The value moves there until the loan ends. So the pool has
// no way to reach it meanwhile, and if the lease is dropped, the collector frees it.
func (o *Object) lease() ThingPoolLease { return o.leaseWith(o.entry.Stamp()) }

func (o *Object) leaseWith(stamp store.Stamp) ThingPoolLease {
	l := ThingPoolLease{object: o, stamp: stamp, value: o.value}
	o.value = nil

	return l
}

// Value returns the object. It panics once the lease has ended.
func (l ThingPoolLease) Value() bound.V {
	if l.object == nil || l.object.entry.Stamp() != l.stamp { // this is Ended, which would compile to more
		panic(api.ErrThingPoolReturned)
	}

	return l.value
}

// Ended reports whether the loan is over.
func (l ThingPoolLease) Ended() bool { return l.object == nil || l.object.entry.Stamp() != l.stamp }

// Invalidate destroys the object, frees its slot, and gives destroy's error,
// or [api.ErrThingPoolReturned] once the lease has ended.
func (l ThingPoolLease) Invalidate() error {
	if !l.end() {
		return api.ErrThingPoolReturned
	}

	o, c := l.object, l.object.core
	if !c.hasDestroy() {
		c.condemnAndFree(o, fateInvalidated)
		return nil
	}

	c.condemn(o, fateInvalidated)
	defer c.free(o)

	return c.callDestroy(plainCaller(), o)
}

// Detach ends the loan and frees the slot, and the caller keeps the object. No hook runs.
// It panics once the lease has ended.
func (l ThingPoolLease) Detach() bound.V {
	if !l.end() {
		panic(api.ErrThingPoolReturned)
	}

	l.object.core.condemnAndFree(l.object, fateDetached)

	return l.value
}

// end ends the loan, and the caller then holds the object. It reports false, and does nothing, if the lease had ended.
func (l ThingPoolLease) end() bool {
	o := l.object
	if o == nil {
		return false
	}

	if _, ended := o.entry.EndLoan(l.stamp); !ended {
		return false
	}
	o.value = l.value

	o.noteLoanEnd()
	o.core.group.unwatchLoan(o)

	return true
}
