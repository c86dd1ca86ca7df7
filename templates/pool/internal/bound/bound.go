//go:build go1.22

// Package bound joins the pool to the user's package: its type, and the hooks that were bound at generation time.
package bound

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

// If returns set if it is wanted, or else the empty set.
func (set Hooks) If(wanted bool) Hooks {
	if wanted {
		return set
	}

	return 0
}

// Has reports whether hook is in the set.
func (set Hooks) Has(hook Hooks) bool { return set&hook != 0 }

// First returns the hook of the set that runs first, which is its lowest bit.
func (set Hooks) First() Hooks { return set & -set }

// Rest returns the set without its first hook.
func (set Hooks) Rest() Hooks { return set & (set - 1) }
