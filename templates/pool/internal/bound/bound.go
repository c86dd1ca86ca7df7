//go:build go1.22

// Package bound joins the pool to the user's package: its type, and the hooks that were bound at generation time.
package bound

import "cmp"

// Hooks is a set of hooks. Every operation runs its hooks in the order of these constants.
type Hooks uint8

const (
	HookMake Hooks = 1 << iota
	HookActivate
	HookValidate
	HookPassivate
	HookReset
	HookDestroy
)

// If returns set, or else the empty set.
func (set Hooks) If(wanted bool) Hooks {
	if wanted {
		return set
	}
	return 0
}

// Min and Max stand for the builtins, which many packages hide with their own.
func Min[T cmp.Ordered](a, b T) T {
	if a < b {
		return a
	}
	return b
}

func Max[T ~int | ~int32 | ~int64](a, b T) T { return a + b - Min(a, b) }
