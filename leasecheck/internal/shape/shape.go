// Package shape recognises poolgen's output. It goes by names and methods alone, since the fields differ between
// versions of poolgen.
package shape

import (
	"go/types"
	"strings"
)

// IsLease reports whether t is the lease of a generated pool.
func IsLease(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || !strings.HasSuffix(named.Obj().Name(), "PoolLease") || types.IsInterface(named) {
		return false
	}

	return HasMethods(named, "Value", "Return", "Invalidate", "Detach", "Ended")
}

// HasMethods reports whether t has a method for each of the exported names.
func HasMethods(t types.Type, names ...string) bool {
	for _, name := range names {
		if method(t, name) == nil {
			return false
		}
	}

	return true
}

func method(t types.Type, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	fn, _ := found.(*types.Func)

	return fn
}

// LeaseMethod gives the name of fn if it is one of a lease's own methods, and otherwise "".
func LeaseMethod(fn *types.Func) string {
	switch fn.Name() {
	case "Value", "Return", "Invalidate", "Detach", "Ended":
		if receiver := fn.Signature().Recv(); receiver != nil && IsLease(receiver.Type()) {
			return fn.Name()
		}
	}

	return ""
}

// PoolMethod gives the name of fn if it is one by which a pool lends or takes back, and otherwise "".
// An interface counts as a pool for the three methods that give a lease.
func PoolMethod(fn *types.Func) string {
	signature := fn.Signature()
	if signature.Recv() == nil {
		return ""
	}

	pool := signature.Recv().Type()
	results := signature.Results()
	givesLease := results.Len() > 0 && IsLease(results.At(0).Type())

	matches := false
	switch fn.Name() {
	case "Borrow", "TryBorrow":
		matches = givesLease && results.Len() == 2 && (types.IsInterface(pool) || isGeneratedPool(pool))
	case "Get":
		isPoolInterface := types.IsInterface(pool) && HasMethods(pool, "Borrow")
		matches = givesLease && results.Len() == 1 && (isPoolInterface || isGeneratedPool(pool))
	case "Do":
		matches = isGeneratedPool(pool)
	case "Take", "Put":
		matches = isGeneratedPool(pool) && lendsByPointer(fn, pool)
	}

	if !matches {
		return ""
	}

	return fn.Name()
}

// IsPool reports whether t is a generated pool, keyed or not, or embeds one.
func IsPool(t types.Type) bool {
	if !HasMethods(t, "Borrow", "TryBorrow", "Get", "NumActive", "Retire") {
		return false
	}

	results := method(t, "Get").Signature().Results()

	return results.Len() == 1 && IsLease(results.At(0).Type())
}

// isGeneratedPool is false of a type that embeds a pool, whose own methods may do anything.
func isGeneratedPool(t types.Type) bool {
	_, path, _ := types.LookupFieldOrMethod(t, false, nil, "Retire")

	return len(path) == 1 && IsPool(t)
}

// lendsByPointer tells poolgen's Take and Put from methods of another shape that a user has added to the pool.
func lendsByPointer(fn *types.Func, pool types.Type) bool {
	lease := method(pool, "Get").Signature().Results().At(0).Type()
	object := ObjectOf(lease)
	if OwnLease(object) == nil {
		return false
	}

	objects := fn.Signature().Params()
	if fn.Name() == "Take" {
		objects = fn.Signature().Results()
	}

	return objects.Len() == 1 && types.Identical(objects.At(0).Type(), object)
}

// ObjectOf gives the type of the objects that a lease lends.
func ObjectOf(lease types.Type) types.Type {
	return method(lease, "Value").Signature().Results().At(0).Type()
}

// OwnLease gives the field in which an object of type t holds the lease of its own loan, or nil.
func OwnLease(t types.Type) *types.Var {
	fields := StructOf(t)
	if fields == nil {
		return nil
	}

	for field := range fields.Fields() {
		if field.Name() != "_" && IsLease(field.Type()) && types.Identical(ObjectOf(field.Type()), t) {
			return field
		}
	}

	return nil
}

// Wrapped gives the fields of a struct that wraps one loan: its only lease, and its only field of the object's type.
// Either may be nil.
func Wrapped(t types.Type) (lease, object *types.Var) {
	fields := StructOf(t)
	if fields == nil || IsLease(t) {
		return nil, nil
	}

	lease = onlyField(fields, IsLease)
	if lease == nil {
		return nil, nil
	}

	return lease, onlyField(fields, func(t types.Type) bool { return types.Identical(t, ObjectOf(lease.Type())) })
}

func onlyField(fields *types.Struct, matches func(types.Type) bool) (only *types.Var) {
	for field := range fields.Fields() {
		if !matches(field.Type()) {
			continue
		}

		if only != nil {
			return nil
		}

		only = field
	}

	return only
}

// Carries reports whether a value of type t is a lease, an object that holds its own, or a wrapper of one.
func Carries(t types.Type) bool {
	wrapped, _ := Wrapped(t)

	return IsLease(t) || wrapped != nil || OwnLease(t) != nil
}

// StructOf gives the struct that t is or points to, or nil.
func StructOf(t types.Type) *types.Struct {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}

	fields, _ := t.Underlying().(*types.Struct)

	return fields
}
