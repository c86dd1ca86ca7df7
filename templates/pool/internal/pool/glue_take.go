package pool

import "github.com/poolgen/poolgen/templates/pool/internal/bound"

// This file is the twin of the glue that the generator writes for a struct with a field of the lease's type.

// leaseField returns the address of that field. The stand-in for the user's type can have none, as its part lies
// below this one, so Take and Put are tested on the generator's output.
func leaseField(bound.V) *ThingPoolLease { return new(ThingPoolLease) }
