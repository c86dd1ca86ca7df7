package leasecheck

import (
	"slices"

	"golang.org/x/tools/go/ssa"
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
	var objects []*ssa.FreeVar
	for closure := range instructionsOf[*ssa.MakeClosure](lease.Parent().Parent()) {
		if closure.Fn != lease.Parent() {
			continue
		}
		for _, variable := range closure.Bindings {
			call, ok := onlyValue(variable).(*ssa.Call)
			if !ok || leaseMethod(call.Common()) != "Value" {
				continue
			}
			load, ok := call.Call.Args[0].(*ssa.UnOp)
			if ok && onlyValue(load.X) != nil && !isDetached(load.X) && slices.Contains(closure.Bindings, load.X) && inside(closure, load.X) == lease {
				objects = append(objects, inside(closure, variable))
			}
		}
	}
	return objects
}

func isDetached(variable ssa.Value) bool {
	for call := range instructionsOf[*ssa.Call](variable.Parent()) {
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

// defersEnd reports whether closure is deferred, always ends the lease in variable, and never detaches it.
func defersEnd(closure *ssa.MakeClosure, variable ssa.Value) bool {
	if !slices.ContainsFunc(*closure.Referrers(), func(user ssa.Instruction) bool {
		deferred, ok := user.(*ssa.Defer)
		return ok && deferred.Call.Value == closure
	}) {
		return false
	}
	ending := map[*ssa.BasicBlock]bool{}
	for _, user := range *inside(closure, variable).Referrers() {
		load, ok := user.(*ssa.UnOp)
		if !ok {
			return false
		}
		for _, user := range *load.Referrers() {
			if _, ok := user.(*ssa.DebugRef); ok {
				continue
			}
			call, ok := user.(*ssa.Call)
			if !ok {
				return false
			}
			switch leaseMethod(call.Common()) {
			case "Return", "Invalidate":
				ending[call.Block()] = true
			case "", "Detach":
				return false
			}
		}
	}
	return !returnsAvoiding(closure.Fn.(*ssa.Function).Blocks[0], ending)
}

// returnsAvoiding reports whether a path from block returns without entering avoid, to which it adds.
func returnsAvoiding(block *ssa.BasicBlock, avoid map[*ssa.BasicBlock]bool) bool {
	if avoid[block] {
		return false
	}
	avoid[block] = true
	_, returns := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
	return returns || slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return returnsAvoiding(next, avoid) })
}
