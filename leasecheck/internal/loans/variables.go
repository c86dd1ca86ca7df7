package loans

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// isPrivate reports whether address is a local variable that only its own function assigns.
// SSA keeps a variable in memory if a closure captures it, or if it is a result and there is a defer.
func isPrivate(address ssa.Value) bool {
	_, local := address.(*ssa.Alloc)
	return local && !isAssignedElsewhere(address)
}

func isAssignedElsewhere(variable ssa.Value) bool {
	_, captured := variable.(*ssa.FreeVar)
	return slices.ContainsFunc(*variable.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.UnOp, *ssa.DebugRef:
			return false
		case *ssa.Store:
			return captured || user.Val == variable
		case *ssa.MakeClosure:
			return isAssignedElsewhere(inside(user, variable))
		}
		return true
	})
}

// inside gives a captured variable as the closure's body sees it.
func inside(closure *ssa.MakeClosure, variable ssa.Value) *ssa.FreeVar {
	return closure.Fn.(*ssa.Function).FreeVars[slices.Index(closure.Bindings, variable)]
}

// capturedObjects gives the variables that a closure captures beside a lease, and that hold its object.
func capturedObjects(lease *ssa.FreeVar) []*ssa.FreeVar {
	if lease.Parent().Parent() == nil { // it is the receiver of a method value
		return nil
	}

	var objects []*ssa.FreeVar
	for closure := range alias.Instructions[*ssa.MakeClosure](lease.Parent().Parent()) {
		if closure.Fn != lease.Parent() {
			continue
		}
		for _, variable := range closure.Bindings {
			call, ok := onlyValue(variable).(*ssa.Call)
			if !ok || leaseMethod(call.Common()) != "Value" {
				continue
			}
			load, ok := call.Call.Args[0].(*ssa.UnOp)
			if !ok || onlyValue(load.X) == nil || isDetached(load.X) {
				continue
			}

			if slices.Contains(closure.Bindings, load.X) && inside(closure, load.X) == lease {
				objects = append(objects, inside(closure, variable))
			}
		}
	}

	return objects
}

func isDetached(variable ssa.Value) bool {
	for call := range alias.Instructions[*ssa.Call](variable.Parent()) {
		if leaseMethod(call.Common()) == "Detach" {
			if load, ok := call.Call.Args[0].(*ssa.UnOp); ok && load.X == variable {
				return true
			}
		}
	}
	return false
}

// onlyValue is the value of a variable that is assigned in one place, or else nil.
func onlyValue(variable ssa.Value) (value ssa.Value) {
	if !isPrivate(variable) {
		return nil
	}
	for _, user := range *variable.Referrers() {
		if store, ok := user.(*ssa.Store); ok {
			if value != nil {
				return nil
			}
			value = store.Val
		}
	}
	return value
}

// boundVariable gives the variable of an enclosing function that a closure has captured. Any other value is its own.
func boundVariable(variable ssa.Value) ssa.Value {
	free, ok := variable.(*ssa.FreeVar)
	if !ok || free.Parent().Parent() == nil {
		return variable
	}

	for closure := range alias.Instructions[*ssa.MakeClosure](free.Parent().Parent()) {
		if closure.Fn == free.Parent() {
			return boundVariable(closure.Bindings[slices.Index(free.Parent().FreeVars, free)])
		}
	}

	return variable
}

// source gives the value that a variable with one assignment was given. Any other value is its own source.
func source(value ssa.Value) ssa.Value {
	if load, ok := value.(*ssa.UnOp); ok {
		if only := onlyValue(boundVariable(load.X)); only != nil {
			return only
		}
	}

	return value
}

// isReadOutside reports whether any function but the one that assigns it uses a captured variable.
func isReadOutside(variable *ssa.FreeVar) bool {
	declared, ok := boundVariable(variable).(*ssa.Alloc)
	if !ok {
		return true
	}

	closures := 0
	for _, user := range *declared.Referrers() {
		switch user := user.(type) {
		case *ssa.DebugRef:
		case *ssa.MakeClosure:
			closures++
		case *ssa.UnOp:
			if !alias.IsOnlyCompared(user) {
				return true
			}
		case *ssa.Store:
			if user.Val == declared {
				return true
			}
		default:
			return true
		}
	}

	return closures > 1 || declared.Parent() != variable.Parent().Parent()
}
