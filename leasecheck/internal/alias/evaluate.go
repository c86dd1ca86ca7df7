package alias

import (
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// Evaluate gives an instruction that has a value, and runs no function, its Refs.
func (s *State) Evaluate(value ssa.Value) {
	if refs := s.evaluate(value); len(refs) > 0 && hasPointers(value.Type()) {
		s.Set(value, refs)
	} else {
		delete(s.refs, value)
	}
}

func (s *State) evaluate(value ssa.Value) Refs {
	switch v := value.(type) {
	case *ssa.FieldAddr:
		return s.fieldAddress(s.Of(v.X), fieldAt(v.X, v.Field))
	case *ssa.Field:
		if selected := fieldAt(v.X, v.Field); selected != nil {
			return s.Of(v.X).Follow(field(selected.Name()))
		}
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return s.load(s.Of(v.X), v.Type(), s.loadStep(v))
		}
	case *ssa.Extract:
		return s.Of(v.Tuple).Follow(element(v.Index))
	case *ssa.Lookup:
		return orFirstOfPair(s.Of(v.X).Follow(loadForeign), v.CommaOk)
	case *ssa.Next:
		const valueIndex = 2

		return s.Of(v.Iter).Follow(loadForeign).heldAt(element(valueIndex))
	case *ssa.Slice:
		if !isZero(v.Max) {
			return s.Of(v.X)
		}
	case *ssa.Convert:
		if !isCopied(v) {
			return s.Of(v.X)
		}
	case *ssa.TypeAssert:
		return orFirstOfPair(s.assert(v), v.CommaOk)
	case *ssa.MakeInterface:
		return s.Of(v.X).With(s.Enders(v.X, v.Type()))
	case *ssa.MakeClosure:
		return s.Touched(s.program.Closure(v)).heldAt(captured)
	case *ssa.IndexAddr, *ssa.Index, *ssa.Range, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.SliceToArrayPointer:
		return s.Of(*v.(ssa.Instruction).Operands(nil)[0])
	case *ssa.Call:
		return s.builtin(v.Common())
	}

	return nil
}

// element is the place of one value in a tuple.
func element(index int) Path { return field(strconv.Itoa(index)) }

func orFirstOfPair(refs Refs, isPair bool) Refs {
	if isPair {
		return refs.heldAt(element(0))
	}

	return refs
}

// isCopied reports whether a conversion is to or from a string.
func isCopied(conversion *ssa.Convert) bool {
	return isBasic(conversion.Type(), types.IsString) || isBasic(conversion.X.Type(), types.IsString)
}

// assert follows an input only to a type that carries a lease. For any other, the input's type may rule the
// assertion out in some calls, as that of a []byte does when fmt.Errorf looks for errors.
func (s *State) assert(assertion *ssa.TypeAssert) Refs {
	if shape.Carries(assertion.AssertedType) {
		return s.Of(assertion.X)
	}

	return s.Of(assertion.X).Where(Ref.isOfLoan)
}

func (s *State) builtin(call *ssa.CallCommon) Refs {
	switch builtinName(call) {
	case "append":
		return s.appended(call.Args[0], call.Args[1])
	case "String", "StringData", "Slice", "SliceData", "Add", "ssa:wrapnilchk": // all but the last are unsafe's
		return s.Of(call.Args[0])
	case "delete", "clear":
		s.clear(call.Args[0], deref)
	}

	return nil
}

func (s *State) appended(list, more ssa.Value) Refs {
	elements := s.Of(more)
	if slice, ok := list.Type().Underlying().(*types.Slice); ok && !hasPointers(slice.Elem()) {
		elements = nil
	}

	refs := s.Of(list)
	if isFull(list) {
		elements, refs = elements.With(refs), nil
	}

	return refs.With(elements.Follow(loadForeign).heldAt(deref))
}

// isFull reports whether a slice has been cut to have no room, so that append copies it.
func isFull(list ssa.Value) bool {
	switch list := list.(type) {
	case *ssa.Slice:
		return list.Max != nil
	case *ssa.Call:
		fn := list.Call.StaticCallee()

		return fn != nil && fn.Origin() != nil && fn.Origin().String() == "slices.Clip"
	default:
		return false
	}
}

// Enders gives a Ref for each method by which receiver, as a value of type t, can end the loan.
func (s *State) Enders(receiver ssa.Value, t types.Type) Refs {
	if !s.Of(receiver).Any(Ref.isOfLoan) {
		return nil
	}

	var enders Refs
	for name, call := range s.program.Methods(receiver, t) {
		for effect, refs := range s.Affected(call, Returns, Invalidates, Detaches) {
			switch {
			case !refs.Is(Lease):
			case effect.Action == Returns && effect.Always:
				enders = enders.With(Refs{{Root: Ender, Via: Path("/" + name)}})
			default:
				enders = enders.With(Refs{{Root: MayEnder, Via: Path("/" + name)}})
			}
		}
	}

	return enders
}
