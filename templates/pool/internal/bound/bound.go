//go:build go1.22

// Package bound joins the pool to the user's package: its type, and the hooks that were bound at generation time.
package bound

import (
	"cmp"
	"slices"
)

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
func Min[T cmp.Ordered](values ...T) T { return slices.Min(values) }
func Max[T cmp.Ordered](values ...T) T { return slices.Max(values) }
