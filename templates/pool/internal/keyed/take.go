//go:build go1.22

package keyed

import (
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// Take is [KeyedThingPool.Get] that gives the object itself, and keeps the lease in its field {field}.
// The caller must give it back by [KeyedThingPool.Put], or end that lease.
func (p *KeyedThingPool) Take(key bound.K) bound.V { return pool.KeepLease(p.Get(key)) }

// Put returns an object that Take lent, for any key, by the lease in its field {field}. Reset may wipe that field,
// but a borrower who does so during the loan has dropped the lease.
//
// Put does nothing for nil, for an object that this pool did not lend by Take, such as a copy of one that it did, or
// for one that was just put. It cannot tell a stale Put after the object has been lent again: that ends the new loan.
func (p *KeyedThingPool) Put(v bound.V) {
	if lease, ok := pool.KeptLease(&p.roster.Group, v); ok {
		lease.Return()
	}
}
