package alias

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A Treatment is something that code does to a field. It tells whether the next borrower of an object uses the
// memory that the field points to. Of all that is done to a field, the latest in this list decides.
type Treatment int

const (
	untouched Treatment = iota

	// given: a constructor sets it to something that was made elsewhere.
	given
	// grown: it is appended to, or a constructor sets it to an empty struct or map.
	grown
	// filled: a constructor sets it to a buffer or a stream, Close closes it, or a borrower writes to it.
	filled
	// assigned: after construction, it is set to something that was made elsewhere.
	assigned
	// madeOnce: it is set to blank memory if it has none, or too little.
	madeOnce
	// dropped: it is set to nil, or to new memory.
	dropped
	// emptied: it is cut to length 0, or cleared.
	emptied

	droppedByReset // whenever Reset runs
	emptiedByReset
)

// AFact marks a Treatment as a fact about a field.
func (*Treatment) AFact() {}

func (t *Treatment) String() string { return fmt.Sprint("treatment ", int(*t)) }

// load gives the step that loads a field that is treated so.
func (t Treatment) load() Path {
	switch t {
	case untouched, grown, filled, madeOnce, emptied, emptiedByReset:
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
	isReset := isNamedLike(fn, "reset")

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
			note(fieldWrittenThrough(instruction), filled)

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

func isNamedLike(fn *ssa.Function, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(fn.Name()), prefix)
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
		if name == "clear" || (inReset && name == "delete") {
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
	if !ok || CalleeName(call.Common()) != "Close" || !isNamedLike(call.Parent(), "close") {
		return nil
	}

	if call.Call.IsInvoke() || len(call.Call.Args) == 0 {
		return loadedField(call.Call.Value)
	}

	return loadedField(call.Call.Args[0])
}

// fieldWrittenThrough gives the field f of "x.f.g = v" or "x.f[k] = v", or nil.
// A constructor does not count, nor does a method of x, which may be part of making it.
func fieldWrittenThrough(instruction ssa.Instruction) *types.Var {
	var written ssa.Value

	switch instruction := instruction.(type) {
	case *ssa.MapUpdate:
		written = instruction.Map
	case *ssa.Store:
		written, _ = reachedFrom(instruction.Addr)
	}

	if loadedField(written) == nil {
		return nil
	}

	fn := instruction.Parent()
	isInMethod := fn.Signature.Recv() != nil && Base(written) == fn.Params[0]
	if isInMethod || isUnderConstruction(written.(*ssa.UnOp).X) {
		return nil
	}

	return loadedField(written)
}

func loadedField(value ssa.Value) *types.Var {
	load, ok := value.(*ssa.UnOp)
	if !ok || load.Op != token.MUL {
		return nil
	}

	return addressedField(load.X)
}
