package alias

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

func (s *State) fieldAddress(holder Refs, selected *types.Var) Refs {
	if len(holder) == 0 || selected == nil {
		return nil
	}

	step := address(selected.Name())
	if isPlainStruct(selected.Type()) && s.program.treatment(selected).load() == loadForeign {
		step += wiped
	}

	return holder.Follow(step)
}

func (s *State) loadStep(load *ssa.UnOp) Path {
	if shape.IsLease(load.Type()) && IsOwnLeaseField(load.X) {
		return loadLease
	}

	if selection := selectionOf(load.X); selection != nil && addressedField(selection) != nil {
		return s.fieldLoadStep(selection.X.Type(), addressedField(selection))
	}

	_, isElement := load.X.(*ssa.IndexAddr)
	_, isCast := load.X.(*ssa.Convert)
	if isCast || !isElement && isCollection(load.Type()) { // as from a pooled *[]byte
		return loadOwn
	}

	return loadForeign
}

func (s *State) fieldLoadStep(holder types.Type, selected *types.Var) Path {
	treatment := s.program.treatment(selected)
	t := selected.Type()

	isMemory := isCollection(t) || is[*types.Pointer](t)
	isStream := types.IsInterface(t) && treatment == filled && !IsError(t)
	if !isMemory && !isStream {
		return loadForeign
	}

	// In a type with no Reset, such as a connection, this is likely what it learned when it was made.
	isShownToChange := treatment > grown || isBytes(t) || hasReset(holder)
	if !isShownToChange {
		return loadPart
	}

	return treatment.load()
}

// load gives the Refs of a copy of what is at an address. The copy of a struct shares what its fields point to.
func (s *State) load(address Refs, t types.Type, step Path) Refs {
	if len(address) == 0 || !isPlainStruct(t) {
		return address.Follow(step)
	}

	copied := address.Without(Ref.IsDirect).Follow(step)
	original := address.Where(Ref.IsDirect)

	for selected := range shape.StructOf(t).Fields() {
		if len(original) > 0 && hasPointers(selected.Type()) {
			inner := s.fieldAddress(original, selected.Origin())
			inner = s.load(inner, selected.Type(), s.fieldLoadStep(t, selected.Origin()))
			copied = copied.With(inner.heldAt(field(selected.Name())))
		}
	}

	return copied
}
