package alias

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A Treatment is something that code does to a field. It tells whether the next borrower of an object uses the
// memory that the field points to. Of all that is done to a field, the latest in this list decides.
type Treatment int

const (
	untouched      Treatment = iota
	given                    // a constructor sets it to something that was made elsewhere
	filled                   // a constructor sets it to blank memory or a stream, or it is appended to or closed
	assigned                 // it is set to something that was made elsewhere, after construction
	madeOnce                 // it is set to blank memory if it has none, or too little
	dropped                  // it is set to nil, or to new memory
	emptied                  // it is cut to length 0, or cleared
	droppedByReset           // as dropped, whenever Reset runs
	emptiedByReset
)

// AFact marks a Treatment as a fact about a field.
func (*Treatment) AFact() {}

func (t *Treatment) String() string { return fmt.Sprint("treatment ", int(*t)) }

// load gives the step that loads a field that is treated so.
func (t Treatment) load() Path {
	switch t {
	case untouched, filled, madeOnce, emptied, emptiedByReset:
		return loadOwn
	case given:
		return loadPart
	default:
		return loadForeign
	}
}

// treatments holds what one package does to fields.
type treatments map[*types.Var]Treatment

func (all treatments) learn(fn *ssa.Function) {
	isReset := strings.HasPrefix(strings.ToLower(fn.Name()), "reset")

	for _, block := range fn.Blocks {
		note := func(field *types.Var, treatment Treatment) {
			switch {
			case field == nil:
				return
			case isReset && treatment == emptied:
				treatment = emptiedByReset
			case isReset && treatment == dropped && block.Index == 0:
				treatment = droppedByReset
			}

			all[field] = max(all[field], treatment)
		}

		for _, instruction := range block.Instrs {
			note(emptiedField(instruction, isReset), emptied)
			note(closedField(instruction), filled)

			store, ok := instruction.(*ssa.Store)
			if !ok {
				continue
			}

			if field := addressedField(store.Addr); field != nil && hasPointers(field.Type()) {
				note(field, treatmentBy(store, field))
			}

			for _, field := range wipedFields(store) {
				note(field, dropped)
			}
		}
	}
}

// emptiedField gives the field whose memory an instruction readies for another use, or nil.
func emptiedField(instruction ssa.Instruction, inReset bool) *types.Var {
	switch instruction := instruction.(type) {
	case *ssa.Slice:
		if isZero(instruction.High) && instruction.Max == nil {
			return loadedField(instruction.X)
		}
	case *ssa.Store:
		if inReset {
			return loadedField(instruction.Addr)
		}
	case *ssa.Call:
		name := builtinName(instruction.Common())
		if name == "clear" || inReset && name == "delete" {
			return loadedField(instruction.Call.Args[0])
		}

		callee := instruction.Call.StaticCallee()
		if callee == nil || callee.Name() != "Reset" || callee.Signature.Recv() == nil {
			return nil
		}

		if inReset && loadedField(instruction.Call.Args[0]) != nil {
			return loadedField(instruction.Call.Args[0])
		}

		return addressedField(instruction.Call.Args[0])
	}

	return nil
}

// closedField gives the field that a function such as Close closes, or nil.
func closedField(instruction ssa.Instruction) *types.Var {
	call, ok := instruction.(*ssa.Call)
	if !ok || CalleeName(call.Common()) != "Close" || !strings.HasPrefix(strings.ToLower(call.Parent().Name()), "close") {
		return nil
	}

	if call.Call.IsInvoke() || len(call.Call.Args) == 0 {
		return loadedField(call.Call.Value)
	}

	return loadedField(call.Call.Args[0])
}

func loadedField(value ssa.Value) *types.Var {
	load, ok := value.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return nil
	}

	return addressedField(load.X)
}

func treatmentBy(store *ssa.Store, field *types.Var) Treatment {
	value := store.Val
	isWorkspace := isBlank(value) || isNewStream(value)

	switch {
	case loadedField(value) == field:
		return untouched
	case isRemainder(value, field):
		return dropped
	case readsField(value, field, maxSteps):
		return filled
	case !isUnderConstruction(store.Addr):
		return treatmentInUse(store, field, isWorkspace)
	case isNil(value):
		return untouched
	case isWorkspace:
		return filled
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
	for {
		inner, ok := address.(*ssa.FieldAddr)
		if !ok {
			break
		}

		address = inner.X
	}

	created, ok := address.(*ssa.Alloc)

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
