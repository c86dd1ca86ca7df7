package bound

import "context"

// This file is the twin of the glue that the generator writes for -type Thing.

// V is the pooled value. The generator spells the user's type in its place.
type V = *Thing

// Bound is the set of hooks that were bound at generation time.
const Bound = HookMake | HookReset

// MakeTakesContext is whether the make that was bound, with a key or without, takes a context.
const MakeTakesContext = false

// Make calls the bound make hook.
func Make(context.Context) (V, error) { return new(Thing), nil }

// Activate calls the bound activate hook.
func Activate(context.Context, V) error { return nil }

// Validate calls the bound validate hook.
func Validate(context.Context, V) error { return nil }

// Passivate calls the bound passivate hook.
func Passivate(context.Context, V) error { return nil }

// Reset calls the bound reset hook.
func Reset(v V) error { return v.Reset() }

// Destroy calls the bound destroy hook.
func Destroy(context.Context, V) error { return nil }
