package leasecheck

import (
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// isLease goes by name and methods alone, since the fields differ between versions of poolgen.
func isLease(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && strings.HasSuffix(named.Obj().Name(), "PoolLease") && !types.IsInterface(named) &&
		hasMethods(named, "Value", "Return", "Invalidate", "Detach", "Ended")
}

func hasMethods(t types.Type, names ...string) bool {
	methods := types.NewMethodSet(t)
	return !slices.ContainsFunc(names, func(name string) bool { return methods.Lookup(nil, name) == nil })
}

// leaseMethod names the method that call calls on a lease, which is then its first argument.
func leaseMethod(call *ssa.CallCommon) string {
	if fn := call.StaticCallee(); fn != nil && fn.Signature.Recv() != nil && isLease(fn.Signature.Recv().Type()) {
		return fn.Name()
	}
	return ""
}

// isBorrow reports whether call starts a loan. A function of the user's that
// gives a lease does not count: it may have kept the duty to end it.
func isBorrow(call *ssa.CallCommon) bool {
	results := call.Signature().Results()
	if results.Len() == 0 || !isLease(results.At(0).Type()) {
		return false
	}
	method := call.Method
	if fn := call.StaticCallee(); fn != nil {
		method, _ = fn.Object().(*types.Func)
	}
	if method == nil || method.Signature().Recv() == nil || !slices.Contains([]string{"Borrow", "TryBorrow", "Get"}, method.Name()) {
		return false
	}
	lender := method.Signature().Recv().Type()
	if types.IsInterface(lender) {
		return method.Name() != "Get" || hasMethods(lender, "Borrow")
	}
	return hasMethods(lender, "Borrow", "TryBorrow", "Get", "NumActive", "Retire")
}

// leaseOrigins gives the values by which a lease enters fn: borrows, parameters,
// and whatever else is not a copy of another.
func leaseOrigins(fn *ssa.Function) []ssa.Value {
	var origins []ssa.Value
	for _, parameter := range fn.Params {
		if isLease(parameter.Type()) {
			origins = append(origins, parameter)
		}
	}
	for value := range instructionsOf[ssa.Value](fn) {
		if isOrigin(value) {
			origins = append(origins, value)
		}
	}
	return origins
}

func instructionsOf[T ssa.Value](fn *ssa.Function) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if value, ok := instruction.(T); ok && !yield(value) {
					return
				}
			}
		}
	}
}

func isOrigin(value ssa.Value) bool {
	switch value := value.(type) {
	case *ssa.Phi:
		return false
	case *ssa.Call:
		if isBorrow(value.Common()) {
			return true
		}
	case *ssa.Extract:
		if isOrigin(value.Tuple) {
			return false
		}
	case *ssa.UnOp:
		if isPrivate(value.X) {
			return false
		}
	}
	return isLease(value.Type())
}

// isThrownAway reports whether the lease that borrow gives is never named, kept or ended.
func isThrownAway(borrow ssa.Value) bool {
	for _, user := range *borrow.Referrers() {
		switch user := user.(type) {
		case *ssa.Extract:
			if user.Index == 0 && !isThrownAway(user) {
				return false
			}
		case *ssa.DebugRef:
			if user.Object() != nil {
				return false
			}
		case *ssa.Call:
			if method := leaseMethod(user.Common()); method != "Value" && method != "Ended" {
				return false
			}
		default:
			return false
		}
	}
	return true
}
