package alias

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

func treatmentBy(store *ssa.Store, field *types.Var) Treatment {
	value := store.Val
	isWorkspace := isBlank(value) || isNewStream(value)

	switch {
	case loadedField(value) == field:
		return untouched
	case isRemainder(value, field):
		return dropped
	case readsField(value, field, maxSteps):
		return grown
	case !isUnderConstruction(store.Addr):
		return treatmentInUse(store, field, isWorkspace)
	case isNil(value):
		return untouched
	case isWorkspace && (is[*types.Slice](value.Type()) || isNewStream(value)):
		return filled
	case isWorkspace:
		return grown
	default:
		return given
	}
}

func treatmentInUse(store *ssa.Store, field *types.Var, isWorkspace bool) Treatment {
	switch {
	case isWorkspace && isGuardedBy(store.Block(), field):
		return madeOnce
	case isWorkspace || isNil(store.Val):
		return dropped
	default:
		return assigned
	}
}

// isRemainder reports whether value is field[n:]. What is cut off the front is never used again.
func isRemainder(value ssa.Value, field *types.Var) bool {
	slice, ok := value.(*ssa.Slice)

	return ok && slice.Low != nil && !isZero(slice.Low) && slice.High == nil && loadedField(slice.X) == field
}

// readsField reports whether value is computed from a field, in at most so many steps.
func readsField(value ssa.Value, field *types.Var, steps int) bool {
	if loadedField(value) == field {
		return true
	}

	var operands []ssa.Value
	switch value := value.(type) {
	case *ssa.Slice:
		operands = []ssa.Value{value.X}
	case *ssa.Extract:
		operands = []ssa.Value{value.Tuple}
	case *ssa.BinOp:
		operands = []ssa.Value{value.X, value.Y}
	case *ssa.Call:
		operands = value.Call.Args
	}

	return steps > 0 && slices.ContainsFunc(operands, func(v ssa.Value) bool { return readsField(v, field, steps-1) })
}

func isGuardedBy(block *ssa.BasicBlock, field *types.Var) bool {
	return slices.ContainsFunc(block.Preds, func(before *ssa.BasicBlock) bool {
		test, ok := before.Instrs[len(before.Instrs)-1].(*ssa.If)

		return ok && readsField(test.Cond, field, maxSteps)
	})
}

// isBlank reports whether value is new memory with nothing in it.
func isBlank(value ssa.Value) bool {
	switch value := value.(type) {
	case *ssa.MakeSlice:
		return true
	case *ssa.Slice:
		return isBlank(value.X)
	case *ssa.ChangeType:
		return isBlank(value.X)
	case *ssa.Alloc, *ssa.MakeMap:
		return !slices.ContainsFunc(*value.Referrers(), fillsIn)
	default:
		return false
	}
}

func fillsIn(user ssa.Instruction) bool {
	switch user.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.MapUpdate:
		return true
	default:
		return false
	}
}

// isNewStream reports whether a call gave value, and it has state that each use changes, as a bufio.Reader has.
func isNewStream(value ssa.Value) bool {
	source := value
	if extract, ok := value.(*ssa.Extract); ok {
		source = extract.Tuple
	}

	if _, ok := source.(*ssa.Call); !ok {
		return false
	}

	return shape.HasMethods(value.Type(), "Read") || shape.HasMethods(value.Type(), "Reset")
}

// isUnderConstruction reports whether address is in a struct that its function has just created.
// A literal that is then copied over another struct does not count.
func isUnderConstruction(address ssa.Value) bool {
	created, ok := allocationOf(address)

	return ok && !slices.ContainsFunc(*created.Referrers(), func(user ssa.Instruction) bool {
		load, ok := user.(*ssa.UnOp)

		return ok && created.Comment == "complit" && slices.ContainsFunc(*load.Referrers(), overwritesStruct)
	})
}

func overwritesStruct(instruction ssa.Instruction) bool {
	store, ok := instruction.(*ssa.Store)
	if !ok || !isPlainStruct(store.Val.Type()) {
		return false
	}

	switch address := store.Addr.(type) {
	case *ssa.Alloc, *ssa.IndexAddr:
		return false
	case *ssa.FieldAddr:
		_, isNew := address.X.(*ssa.Alloc)

		return !isNew
	default:
		return true
	}
}

// wipedFields gives the fields that "*x = T{...}" leaves out, and so zeroes.
// A store to a field of another struct counts only against that field.
func wipedFields(store *ssa.Store) []*types.Var {
	if !overwritesStruct(store) || addressedField(store.Addr) != nil {
		return nil
	}

	named := map[*types.Var]bool{}
	for address := range Instructions[*ssa.FieldAddr](store.Parent()) {
		named[addressedField(address)] = true
	}

	var zeroed []*types.Var
	for field := range shape.StructOf(store.Val.Type()).Fields() {
		if !named[field.Origin()] && hasPointers(field.Type()) {
			zeroed = append(zeroed, field.Origin())
		}
	}

	return zeroed
}
