package alias

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// hasPointers reports whether a copy of a value can share memory with it.
func hasPointers(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&types.IsString != 0 || t.Kind() == types.UnsafePointer
	case *types.Array:
		return hasPointers(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type()) {
				return true
			}
		}

		return false
	default:
		return true
	}
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)

	return ok
}

func isCollection(t types.Type) bool { return is[*types.Slice](t) || is[*types.Map](t) }

// isPlainStruct is false of a lease, which is followed as a whole.
func isPlainStruct(t types.Type) bool { return is[*types.Struct](t) && !shape.IsLease(t) }

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)

	return ok && basic.Info()&info != 0
}

// IsBool reports whether t is a boolean type.
func IsBool(t types.Type) bool { return isBasic(t, types.IsBoolean) }

// IsError reports whether t is the type error.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// HasMethodSet reports whether t is an interface other than any.
func HasMethodSet(t types.Type) bool {
	_, isParameter := types.Unalias(t).(*types.TypeParam)
	methods, ok := t.Underlying().(*types.Interface)

	return ok && !isParameter && methods.NumMethods() > 0
}

// fieldAt gives a field of the struct that holder is or points to. It is nil if that is a type parameter.
func fieldAt(holder ssa.Value, index int) *types.Var {
	fields := shape.StructOf(holder.Type())
	if fields == nil {
		return nil
	}

	return fields.Field(index).Origin()
}

// selectionOf gives the instruction that took the address of a field, if value is that address, converted or not.
func selectionOf(value ssa.Value) *ssa.FieldAddr {
	switch value := value.(type) {
	case *ssa.FieldAddr:
		return value
	case *ssa.Convert:
		return selectionOf(value.X)
	case *ssa.ChangeType:
		return selectionOf(value.X)
	default:
		return nil
	}
}

// allocationOf gives the variable that address is, or is a field of at any depth.
func allocationOf(address ssa.Value) (variable *ssa.Alloc, ok bool) {
	if selection, ok := address.(*ssa.FieldAddr); ok {
		return allocationOf(selection.X)
	}

	variable, ok = address.(*ssa.Alloc)

	return variable, ok
}

// addressedField gives the field that value is the address of, or nil.
func addressedField(value ssa.Value) *types.Var {
	selection := selectionOf(value)
	if selection == nil {
		return nil
	}

	return fieldAt(selection.X, selection.Field)
}

func isBytes(t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)

	return ok && types.Identical(slice.Elem(), types.Typ[types.Byte])
}

func hasReset(t types.Type) bool {
	return shape.HasMethods(t, "Reset") || shape.HasMethods(types.NewPointer(t), "Reset")
}

func isNil(value ssa.Value) bool {
	constant, ok := value.(*ssa.Const)

	return ok && constant.Value == nil
}

func isZero(value ssa.Value) bool {
	constant, ok := value.(*ssa.Const)

	return ok && constant.Value != nil && constant.Value.ExactString() == "0"
}

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}

	return ""
}

// IsOwnLeaseField reports whether address is that of the field in which an object holds the lease of its own loan.
func IsOwnLeaseField(address ssa.Value) bool {
	selected, ok := address.(*ssa.FieldAddr)

	return ok && addressedField(selected) != nil && shape.OwnLease(selected.X.Type()) == addressedField(selected)
}
