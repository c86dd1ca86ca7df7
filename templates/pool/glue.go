package pool

import "context"

// This file is the twin of the glue that the generator writes for -type Thing.
// It is not embedded; it lets the templates compile.

// V is the pooled value. The generator replaces it with the real type.
type V = *Thing

type thingPoolValue = V

const thingPoolBound = thingPoolHookMake | thingPoolHookReset

func thingPoolMake(context.Context) (V, error) { return new(Thing), nil }

func thingPoolActivate(context.Context, V) error { return nil }

func thingPoolValidate(context.Context, V) error { return nil }

func thingPoolPassivate(context.Context, V) error { return nil }

func thingPoolReset(v V) { v.Reset() }

func thingPoolDestroy(context.Context, V) error { return nil }
