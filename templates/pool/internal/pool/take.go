//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/bound"

// Take is [ThingPool.Get] that gives the object itself, and keeps the lease in its field {field}.
// The caller must give it back by [ThingPool.Put], or end that lease.
func (p *ThingPool) Take() bound.V { return KeepLease(p.core.Get()) }

// Put returns an object that Take lent, by the lease in its field {field}. Reset may wipe that field, but a borrower
// who does so during the loan has dropped the lease.
//
// Put does nothing for nil, for an object that this pool did not lend by Take, such as a copy of one that it did, or
// for one that was just put. It cannot tell a stale Put after the object has been lent again: that ends the new loan.
func (p *ThingPool) Put(v bound.V) {
	if lease, ok := KeptLease(&p.group, v); ok {
		lease.Return()
	}
}
