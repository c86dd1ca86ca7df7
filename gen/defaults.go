package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// With no flag, a method Reset or Close is bound if that is safe, and the call is refused if it is not.
// To pass over one in silence would hand a borrower's data to the next, or leak what the object holds.

// bindDefault gives nil if h has no default for v.
func (pkg *loadedPackage) bindDefault(h *hook, v value, passivate *binding) (*binding, error) {
	if h == makeHook && v.zeroIsOurs {
		return &binding{zero: true, results: returnsValue}, nil
	}
	if h.defaultMethod == "" {
		return nil, nil
	}

	method := pkg.method(v, h.defaultMethod)
	switch {
	case method == nil:
		return nil, pkg.checkNoneOutOfReach(h, v)
	case h == resetHook:
		return pkg.bindDefaultReset(v, method, passivate)
	default:
		return pkg.bindDefaultClose(v, method, passivate)
	}
}

func (pkg *loadedPackage) bindDefaultReset(v value, reset *types.Func, passivate *binding) (*binding, error) {
	if passivate.calls(reset) {
		return nil, nil
	}

	b, err := pkg.bindMethod(resetHook, v, reset)
	if !errors.Is(err, errMisfit) {
		return b, err
	}

	if pkg.takesOnlyAContext(reset) {
		return nil, fmt.Errorf("%s cannot be bound as reset, which takes no context, so one borrower's data would reach the next; "+
			"run it by -passivate Reset, or name a function with -reset, or do without it by -reset none", pkg.declaration(reset))
	}

	return nil, nil // only a borrower has its arguments, so each calls it before it begins
}

func (pkg *loadedPackage) bindDefaultClose(v value, closer *types.Func, passivate *binding) (*binding, error) {
	b, err := pkg.bindMethod(destroyHook, v, closer)
	if errors.Is(err, errMisfit) {
		return nil, fmt.Errorf("%s cannot be bound as destroy, so no object would be closed; "+
			"give -destroy a func(%s) error that calls it, or do without it by -destroy none", pkg.declaration(closer), v)
	}
	if err != nil {
		return nil, err
	}

	reset := pkg.method(v, resetHook.defaultMethod)
	mayBeAStream := reset != nil && needsArguments(reset) && !passivate.calls(reset)
	if mayBeAStream {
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

	advice := fmt.Sprintf("give -%s a function that does what is needed, or do without it by -%[1]s none", h.name)
	matters := func(method *types.Func) bool { return h == destroyHook || !needsArguments(method) }

	if method := pkg.methodOf(types.NewPointer(v.typ), name); method != nil && matters(method) {
		return fmt.Errorf("%s has a pointer receiver, and the pool lends a %s; pool the pointer by -type '*%[2]s', or %s",
			pkg.declaration(method), v, advice)
	}

	if slices.ContainsFunc(pkg.rivalMethods(v.typ, name, map[types.Type]bool{}), matters) {
		return fmt.Errorf("%s embeds more than one %s, so it has none of its own; declare one, or %s", v, name, advice)
	}

	return nil
}

// rivalMethods lists the methods that t would inherit under a name, were that name not ambiguous.
func (pkg *loadedPackage) rivalMethods(t types.Type, name string, seen map[types.Type]bool) []*types.Func {
	object, path, _ := types.LookupFieldOrMethod(t, true, pkg.types, name)
	ambiguous := object == nil && path != nil
	if !ambiguous || seen[t] {
		return nil
	}
	seen[t] = true

	var rivals []*types.Func
	for field := range pointee(t).Underlying().(*types.Struct).Fields() {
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
