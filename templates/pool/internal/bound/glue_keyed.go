package bound

import "context"

// This file is the twin of the glue that the generator writes for -key string.

// K is the key. The generator spells the user's type in its place.
type K = string

// Key and KeyedValue name K and V inside functions, where a local could hide the user's types.
type (
	Key        = K
	KeyedValue = V
)

// KeyedMakeBound is whether the make that was bound at generation time takes the key.
// If so, [Bound] does not hold [HookMake].
const KeyedMakeBound = false

// KeyedMake calls the bound make hook that takes the key. Only call it if [KeyedMakeBound].
func KeyedMake(context.Context, K) (V, error) { return nil, nil }
