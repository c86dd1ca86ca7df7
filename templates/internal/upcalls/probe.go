package upcalls

import "go/types"

// A probe looks into one type for a function, or an interface with methods.
type probe struct {
	own     map[*types.Package]bool
	reach   func(*types.Named) // is told of each type of those packages that it meets
	entered map[*types.Named]bool
}

// exposed gives a probe for a type that importers see. They see the types that it mentions, too.
func (f *finder) exposed() probe { return probe{f.own, f.visitType, map[*types.Named]bool{}} }

// hidden gives a probe for a type that only its own package sees.
func (f *finder) hidden() probe { return probe{f.own, func(*types.Named) {}, map[*types.Named]bool{}} }

// holdsCode leaves out type parameters and the packages' own structs, which are listed where they are declared.
func (p probe) holdsCode(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return p.namedHoldsCode(t)
	case *types.Signature:
		p.anyHoldsCode(inside(t))
		return true
	case *types.Interface:
		return p.anyHoldsCode(inside(t)) || t.NumMethods() > 0
	default:
		return p.anyHoldsCode(inside(t))
	}
}

func (p probe) namedHoldsCode(t *types.Named) bool {
	if p.entered[t] || isPlainInterface(t) {
		return false
	}
	p.entered[t] = true

	isOwn := p.own[t.Obj().Pkg()]
	if isOwn {
		p.reach(t.Origin())
	}

	inArguments := p.anyHoldsCode(inside(t))
	if _, isStruct := t.Underlying().(*types.Struct); isOwn && isStruct {
		return inArguments
	}

	return p.holdsCode(t.Underlying()) || inArguments
}

// anyHoldsCode does not stop at the first, so that every type is reached.
func (p probe) anyHoldsCode(list []types.Type) (holds bool) {
	for _, t := range list {
		holds = p.holdsCode(t) || holds
	}

	return holds
}

// inside gives the types that t is directly made of, or for a named type, its arguments.
func inside(t types.Type) (list []types.Type) {
	switch t := t.(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for variable := range t.Variables() {
			list = append(list, variable.Type())
		}
	case *types.Struct:
		for _, field := range openFields(t) {
			list = append(list, field.Type())
		}
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			list = append(list, argument)
		}
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			list = append(list, embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			list = append(list, term.Type())
		}
	}

	return list
}

// openFields gives the fields that another package can use, or whose members it can.
func openFields(s *types.Struct) (fields []*types.Var) {
	for field := range s.Fields() {
		if field.Exported() || field.Embedded() {
			fields = append(fields, field)
		}
	}

	return fields
}
