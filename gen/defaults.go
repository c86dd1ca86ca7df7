package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
)

// With no flag, a method Reset or Close is bound if that is safe, and the call is refused if it is not.
// To pass over one in silence would hand a borrower's data to the next, or leak what the object holds.

// bindDefault gives nil if h has no default for v. The hooks that run earlier have been bound.
func (pkg *loadedPackage) bindDefault(h *hook, v value, earlier map[*hook]*binding) (*binding, error) {
	if h == makeHook && v.zeroIsOurs {
		return &binding{zero: true, results: returnsValue}, nil
	}
	if h.defaultMethod == "" {
		return nil, nil
	}

	method := pkg.methodOf(v.typ, h.defaultMethod)
	switch {
	case method == nil:
		return nil, pkg.checkNoneOutOfReach(h, v)
	case h == resetHook:
		return pkg.bindDefaultReset(v, method, earlier)
	default:
		return pkg.bindDefaultClose(v, method, earlier)
	}
}

func (pkg *loadedPackage) bindDefaultReset(v value, reset *types.Func, earlier map[*hook]*binding) (*binding, error) {
	if earlier[passivateHook].calls(reset) {
		return nil, nil
	}

	b, err := pkg.bindMethod(resetHook, v, reset)
	if !errors.Is(err, errMisfit) {
		return b, err
	}

	if pkg.takesOnlyAContext(reset) && !runsBetweenLoans(reset, earlier) {
		return nil, fmt.Errorf("%s cannot be bound as reset, which takes no context, so one borrower's data would reach the next; "+
			"run it by -passivate Reset, or name a function with -reset, or do without it by -reset none", pkg.declaration(reset))
	}

	return nil, nil // only a borrower has its arguments, so each calls it before it begins
}

func (pkg *loadedPackage) bindDefaultClose(v value, closer *types.Func, earlier map[*hook]*binding) (*binding, error) {
	b, err := pkg.bindMethod(destroyHook, v, closer)
	if errors.Is(err, errMisfit) {
		return nil, fmt.Errorf("%s cannot be bound as destroy, so no object would be closed; "+
			"give -destroy a func(%s) error that calls it, or do without it by -destroy none", pkg.declaration(closer), v)
	}
	if err != nil {
		return nil, err
	}

	for _, reset := range pkg.methodsInSight(v, resetHook.defaultMethod) {
		mayBeAStream := needsArguments(reset) && !runsBetweenLoans(reset, earlier)
		if !mayBeAStream {
			continue
		}

		return nil, fmt.Errorf("%s needs an argument, so Close may act on what the last borrower passed to it; "+
			"give -destroy none for a stream, such as a gzip.Writer, whose Close only ends the output, "+
			"or -destroy Close if Close releases something that the object owns", pkg.declaration(reset))
	}

	return b, nil
}

// checkNoneOutOfReach refuses a Reset or Close that the type seems to have, but that the pool cannot call on v.
func (pkg *loadedPackage) checkNoneOutOfReach(h *hook, v value) error {
	name := h.defaultMethod

	key := pkg.localName(v.typ) + "." + name
	for _, s := range withoutTests(pkg.index[key]) {
		wouldBeBound := h == destroyHook || s.node.(*ast.FuncDecl).Type.Params.NumFields() == 0
		if !s.source.builtHere && wouldBeBound {
			return fmt.Errorf("%w, or do without it by -%s none", pkg.explainAbsent(key), h.name)
		}
	}

	for _, method := range pkg.methodsInSight(v, name) {
		if h == resetHook && needsArguments(method) {
			continue
		}

		return fmt.Errorf("%s cannot be called on the %s that the pool lends, %s; give -%s a function that does its work, or do without it by -%[4]s none",
			pkg.declaration(method), v, pkg.whyOutOfReach(v, name), h.name)
	}

	return nil
}

func (pkg *loadedPackage) whyOutOfReach(v value, name string) string {
	switch {
	case pkg.methodOf(types.NewPointer(v.typ), name) != nil:
		return "as it has a pointer receiver"
	case len(pkg.rivalMethods(v.typ, name, map[types.Type]bool{})) > 0:
		return "which embeds more than one " + name
	default:
		return "only on what that points to"
	}
}

// methodsInSight gives V's method of a name. If it has none, it gives those that a user could take for V's.
func (pkg *loadedPackage) methodsInSight(v value, name string) []*types.Func {
	holders := []types.Type{v.typ, types.NewPointer(v.typ)}
	if pointer, ok := v.typ.Underlying().(*types.Pointer); ok { // a named pointer has no methods, nor has one to an interface
		holders = append(holders, pointer, pointer.Elem())
	}

	for _, holder := range holders {
		if method := pkg.methodOf(holder, name); method != nil {
			return []*types.Func{method}
		}
	}

	return pkg.rivalMethods(v.typ, name, map[types.Type]bool{})
}

// rivalMethods lists the methods that t would inherit under a name, were that name not ambiguous.
func (pkg *loadedPackage) rivalMethods(t types.Type, name string, seen map[types.Type]bool) []*types.Func {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, isStruct := t.Underlying().(*types.Struct)

	object, path, _ := types.LookupFieldOrMethod(t, true, pkg.types, name)
	ambiguous := object == nil && path != nil
	if !isStruct || !ambiguous || seen[t] {
		return nil
	}
	seen[t] = true

	var rivals []*types.Func
	for field := range fields.Fields() {
		if !field.Embedded() {
			continue
		}

		inherited, _, _ := types.LookupFieldOrMethod(field.Type(), true, pkg.types, name)
		if method, ok := inherited.(*types.Func); ok {
			rivals = append(rivals, method)
		}
		rivals = append(rivals, pkg.rivalMethods(field.Type(), name, seen)...)
	}

	return rivals
}

func runsBetweenLoans(method *types.Func, bindings map[*hook]*binding) bool {
	return bindings[passivateHook].calls(method) || bindings[activateHook].calls(method)
}

// needsArguments reports whether a method has a parameter that a call cannot leave out.
func needsArguments(method *types.Func) bool { return requiredParameters(method) > 0 }

func (pkg *loadedPackage) takesOnlyAContext(method *types.Func) bool {
	return requiredParameters(method) == 1 && pkg.isContext(method.Signature().Params().At(0).Type())
}

func requiredParameters(method *types.Func) int {
	signature := method.Signature()
	if signature.Variadic() {
		return signature.Params().Len() - 1
	}

	return signature.Params().Len()
}
