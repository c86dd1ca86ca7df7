//go:build go1.22

// Package bound joins the pool to the pooled type, and to the hooks that were bound at generation time.
package bound

// Hooks is a set of hooks. Every operation runs its hooks in this order.
type Hooks uint8

// The hooks, each as a set of one.
const (
	HookMake Hooks = 1 << iota
	HookActivate
	HookValidate
	HookPassivate
	HookReset
	HookDestroy
)
