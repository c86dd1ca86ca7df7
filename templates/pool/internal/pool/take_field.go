//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/bound"

// KeepLease stores the lease of a loan that has just begun in its own object, and returns the object.
func KeepLease(l ThingPoolLease) bound.V {
	*leaseField(l.value) = l

	return l.value
}

// KeptLease returns a copy of the lease that v holds, and whether it is for v itself and from g. It may have ended.
// The field is left as it is: once the loan is over, its stamp is refused like that of any other copy.
func KeptLease(g *Group, v bound.V) (l ThingPoolLease, ok bool) {
	if v == nil {
		return l, false
	}

	l = *leaseField(v)
	isOwn := l.value == v // not so for the zero lease, or in a copy of the struct

	return l, isOwn && l.object.core.group == g
}
