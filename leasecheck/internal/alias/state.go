package alias

import (
	"go/token"
	"go/types"
	"iter"
	"maps"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A State holds the Refs of a function's values, at one point in it.
type State struct {
	program *Program
	refs    map[ssa.Value]Refs
	lost    Refs // see Lost
}

// NewState gives a State in which nothing is known.
func (p *Program) NewState() *State { return &State{program: p, refs: map[ssa.Value]Refs{}} }

// Clone gives a copy that changes apart.
func (s *State) Clone() *State { return &State{program: s.program, refs: maps.Clone(s.refs)} }

// All gives every value that has Refs.
func (s *State) All() iter.Seq2[ssa.Value, Refs] { return maps.All(s.refs) }

// Of gives the Refs of a value.
func (s *State) Of(value ssa.Value) Refs { return s.refs[value] }

// Set replaces the Refs of a value.
func (s *State) Set(value ssa.Value, refs Refs) {
	if len(refs) > maxRefs {
		s.lose(refs[maxRefs:])
		refs = refs[:maxRefs]
	}

	if isTooDeep := func(r Ref) bool { return r.At.depth() > maxDepth || r.At.steps() > maxSteps }; refs.Any(isTooDeep) {
		s.lose(refs.Where(isTooDeep))
		refs = refs.Where(func(r Ref) bool { return !isTooDeep(r) })
	}

	if len(refs) == 0 {
		delete(s.refs, value)
	} else {
		s.refs[value] = refs
	}
}

// Forget drops the Refs that match, from every value.
func (s *State) Forget(matches func(ssa.Value, Ref) bool) {
	for value, refs := range s.refs {
		if refs.Any(func(r Ref) bool { return matches(value, r) }) {
			s.Set(value, refs.Where(func(r Ref) bool { return !matches(value, r) }))
		}
	}
}

// Lost gives what has gone where the State cannot follow it, since the last call.
func (s *State) Lost() Refs {
	lost := s.lost
	s.lost = nil

	return lost
}

func (s *State) lose(refs Refs) { s.lost = s.lost.With(refs) }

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

	if selected := addressedField(load.X); selected != nil {
		return s.fieldLoadStep(selected)
	}

	_, isElement := load.X.(*ssa.IndexAddr)
	_, isCast := load.X.(*ssa.Convert)
	if isCast || !isElement && isCollection(load.Type()) { // as from a pooled *[]byte
		return loadOwn
	}

	return loadForeign
}

func (s *State) fieldLoadStep(selected *types.Var) Path {
	treatment := s.program.treatment(selected)

	isMemory := isCollection(selected.Type()) || is[*types.Pointer](selected.Type())
	isStream := types.IsInterface(selected.Type()) && treatment == filled && !IsError(selected.Type())
	if !isMemory && !isStream {
		return loadForeign
	}

	return treatment.load()
}

// load gives the Refs of a copy of what is at an address. The copy of a struct shares what its fields point to.
func (s *State) load(address Refs, t types.Type, step Path) Refs {
	if len(address) == 0 || !isPlainStruct(t) {
		return address.Follow(step)
	}

	copied := address.Where(func(r Ref) bool { return !r.IsDirect() }).Follow(step)
	original := address.Where(Ref.IsDirect)

	for selected := range shape.StructOf(t).Fields() {
		if len(original) > 0 && hasPointers(selected.Type()) {
			inner := s.fieldAddress(original, selected.Origin())
			inner = s.load(inner, selected.Type(), s.fieldLoadStep(selected.Origin()))
			copied = copied.With(inner.heldAt(field(selected.Name())))
		}
	}

	return copied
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
	if slice, ok := list.(*ssa.Slice); ok && slice.Max != nil { // it is full, so append copies it
		elements, refs = elements.With(refs), nil
	}

	return refs.With(elements.Follow(loadForeign).heldAt(deref))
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

// Enter forgets the values of an earlier visit to a block, and gives its φ-nodes those that come by one edge.
func (s *State) Enter(block *ssa.BasicBlock, edge int) {
	if len(s.refs) == 0 {
		return
	}

	incoming := map[ssa.Value]Refs{}
	for _, instruction := range block.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			incoming[phi] = s.Of(phi.Edges[edge])
		}
	}

	for _, instruction := range block.Instrs {
		if value, ok := instruction.(ssa.Value); ok {
			s.Set(value, incoming[value])
		}
	}
}
