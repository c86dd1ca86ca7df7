package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A hook is one of the six points where a pool calls the user's code.
type hook struct {
	name          string // of its flag
	takesContext  bool
	results       []results // what a bound function may return
	defaultMethod string
}

var (
	makeHook      = &hook{name: "make", takesContext: true, results: []results{returnsValue, returnsValueError}}
	activateHook  = &hook{name: "activate", takesContext: true, results: []results{returnsNothing, returnsError}}
	validateHook  = &hook{name: "validate", takesContext: true, results: []results{returnsBool, returnsError}}
	passivateHook = &hook{name: "passivate", takesContext: true, results: []results{returnsNothing, returnsError}}
	resetHook     = &hook{name: "reset", results: []results{returnsAnything}, defaultMethod: "Reset"}
	destroyHook   = &hook{name: "destroy", takesContext: true, results: []results{returnsNothing, returnsError}, defaultMethod: "Close"}

	hooks = []*hook{makeHook, activateHook, validateHook, passivateHook, resetHook, destroyHook}

	// keyedMakeHook has no flag: -make binds it, in the place of makeHook, to a function that takes the key.
	keyedMakeHook = &hook{name: "keyedMake", takesContext: true, results: makeHook.results}
)

// parameter gives what h takes after any context. The type is nil if it takes nothing.
func (p *pool) parameter(h *hook) (name string, typ ast.Expr) {
	switch h {
	case makeHook:
		return "", nil
	case keyedMakeHook:
		return "key", p.key.expr
	}
	return "v", p.value.expr
}

// A binding is the call that the glue makes for a hook. Exactly one of zero,
// method and function is set.
type binding struct {
	zero     bool // the value's new(T) or make(T)
	method   *types.Func
	function reference

	takesContext bool
	takesKey     bool
	results      results
	// boxed is set if make returns a concrete type for an interface V, so that its nil is not V's nil.
	boxed bool
	// used is set if the function returnsAnything.
	used usedResults
}

// calls reports whether b, which may be nil, is bound to method.
func (b *binding) calls(method *types.Func) bool { return b != nil && b.method == method }

// describe names what b calls, for the pool's doc comment and its errors.
func (b *binding) describe(v value) string {
	switch {
	case b.zero:
		return describe(v.zero)
	case b.method != nil:
		return "method " + b.method.Name()
	}
	return "func " + b.function.String()
}

// errMisfit marks a function that exists and compiles, but has the wrong signature.
var errMisfit = errors.New("does not fit")

func (pkg *loadedPackage) resolveHooks(p *pool) (map[*hook]*binding, error) {
	bindings := map[*hook]*binding{}
	for _, h := range hooks {
		var b *binding
		var err error
		switch text := p.hookFlags[h]; text {
		case "none":
		case "":
			if b, err = pkg.bindDefault(h, p.value, bindings); err != nil {
				return nil, fmt.Errorf("-type %s: %w", p.typ.flag, err)
			}
		default:
			if b, err = pkg.bindFlag(h, p, text); err != nil {
				return nil, fmt.Errorf("-%s %s: %w", h.name, text, err)
			}
		}
		if b != nil && b.takesKey {
			bindings[keyedMakeHook] = b
		} else if b != nil {
			bindings[h] = b
		}
	}
	return bindings, nil
}

// bindFlag binds a method of that name if one fits, and otherwise a function.
func (pkg *loadedPackage) bindFlag(h *hook, p *pool, text string) (*binding, error) {
	v := p.value
	if h == makeHook && text == "new" {
		if v.zero == nil {
			return nil, fmt.Errorf("neither new nor make can give a usable %s; name a function that returns one", v)
		}
		return &binding{zero: true, results: returnsValue}, nil
	}
	var methodErr error
	if method := pkg.methodOf(v.typ, text); method != nil && h != makeHook {
		b, err := pkg.bindMethod(h, v, method)
		if !errors.Is(err, errMisfit) {
			return b, err
		}
		methodErr = err
	}
	r, err := pkg.qualify(parseReference(text))
	if err != nil {
		return nil, err
	}
	b, err := pkg.bindFunction(h, p, r)
	switch {
	case err == nil:
		return b, nil
	case methodErr != nil:
		return nil, methodErr
	case errors.Is(err, errNotFound):
		return nil, pkg.explainNoHook(h, v, r)
	}
	return nil, err
}

func (pkg *loadedPackage) methodOf(t types.Type, name string) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, false, pkg.types, name)
	method, _ := object.(*types.Func)
	return method
}

// methodKey gives the index key of a method that this package declares, or "".
func (pkg *loadedPackage) methodKey(method *types.Func) string {
	if owner := pkg.localName(method.Signature().Recv().Type()); owner != "" {
		return owner + "." + method.Name()
	}
	return ""
}

func (pkg *loadedPackage) bindMethod(h *hook, v value, method *types.Func) (*binding, error) {
	if err := pkg.checkDeclared(pkg.methodKey(method)); err != nil {
		return nil, err
	}
	b := &binding{method: method}
	callee := &ast.SelectorExpr{X: valueOf(v.expr), Sel: ast.NewIdent(method.Name())}
	if !pkg.fit(b, h, v, method.Signature(), callee) {
		return nil, pkg.misfit(h, v, method, "")
	}

	if wiped := b.used.wipedCopy; wiped != nil && !types.Identical(wiped.typ, pointee(v.typ)) {
		return nil, fmt.Errorf("%s returns a wiped copy of an embedded field, and leaves the field as it was; "+
			"give -reset a function that stores the copy, or do without it by -reset none", pkg.declaration(method))
	}

	return b, nil
}

func (pkg *loadedPackage) bindFunction(h *hook, p *pool, r reference) (*binding, error) {
	object, err := pkg.lookup(r)
	if err != nil {
		return nil, err
	}
	if object.Pkg() == nil {
		return nil, errNotFound // predeclared
	}
	if r.path == "" {
		if err := pkg.checkDeclared(r.name); err != nil {
			return nil, err
		}
	}
	signature, ok := object.Type().Underlying().(*types.Signature)
	if _, isType := object.(*types.TypeName); isType || !ok {
		return nil, fmt.Errorf("%s%s is not a function; name a function or a method", pkg.localPosition(object), r)
	}
	forms := []*hook{h}
	if h == makeHook && p.key != nil {
		if forms = append(forms, keyedMakeHook); p.key.isGatheredBy(signature) {
			slices.Reverse(forms)
		}
	}
	var params []string
	for _, form := range forms {
		var args []ast.Expr
		var param string
		if _, typ := p.parameter(form); typ != nil {
			args, param = []ast.Expr{valueOf(typ)}, describe(typ)
		}
		if b := (&binding{function: r, takesKey: form == keyedMakeHook}); pkg.fit(b, h, p.value, signature, r.expr(), args...) {
			return b, nil
		}
		params = append(params, param)
	}
	return nil, pkg.misfit(h, p.value, object, params...)
}

// valueOf gives an expression of type typ that needs no name but nil.
func valueOf(typ ast.Expr) ast.Expr {
	pointer := call(&ast.ParenExpr{X: &ast.StarExpr{X: typ}}, ast.NewIdent("nil"))
	return &ast.ParenExpr{X: &ast.StarExpr{X: pointer}}
}

// fit type-checks the call that the glue would make, and records its shape in b.
// So interface parameters, variadic options and inferred type arguments follow Go's own rules.
func (pkg *loadedPackage) fit(b *binding, h *hook, v value, signature *types.Signature, callee ast.Expr, args ...ast.Expr) bool {
	result, err := pkg.typeOf(call(callee, args...))
	if err != nil && h.takesContext && signature.Params().Len() > 0 && pkg.isContext(signature.Params().At(0).Type()) {
		b.takesContext = true
		result, err = pkg.typeOf(call(callee, append([]ast.Expr{valueOf(contextType.expr())}, args...)...))
	}
	if err != nil {
		return false
	}
	returned := []types.Type{result}
	if tuple, ok := result.(*types.Tuple); ok {
		returned = nil
		for r := range tuple.Variables() {
			returned = append(returned, r.Type())
		}
	}
	i := slices.IndexFunc(h.results, func(r results) bool { return r.matches(returned, v) })
	if i < 0 {
		return false
	}
	b.results = h.results[i]
	b.boxed = h == makeHook && types.IsInterface(v.typ) && !types.IsInterface(returned[0]) && isOwnValue(returned[0])
	if b.results == returnsAnything {
		b.used = findUsedResults(returned, v, signature.Recv())
	}
	return true
}

var contextType = reference{path: "context", name: "Context"}

func (pkg *loadedPackage) isContext(t types.Type) bool {
	return types.Identical(t, pkg.imports[contextType.path].Types.Scope().Lookup(contextType.name).Type())
}

func (pkg *loadedPackage) misfit(h *hook, v value, object types.Object, params ...string) error {
	var takes, returns []string
	for _, param := range params {
		if takes = append(takes, "("+param+")"); h.takesContext {
			takes = append(takes, "("+strings.TrimSuffix("context.Context, "+param, ", ")+")")
		}
	}
	for _, r := range h.results {
		returns = append(returns, strings.Replace(string(r), "V", v.String(), 1))
	}
	form := "take " + strings.Join(takes, " or ")
	if !slices.Contains(h.results, returnsAnything) {
		form += " and return " + strings.Join(returns, " or ")
	}
	return fmt.Errorf("%s %w: it must %s; wrap it in a function that does", pkg.declaration(object), errMisfit, form)
}

// declaration spells a function for a message, as in "app.go:8: Close(code int) error".
func (pkg *loadedPackage) declaration(function types.Object) string {
	signature := types.TypeString(function.Type().Underlying(), func(p *types.Package) string {
		if p == pkg.types {
			return ""
		}
		return p.Name()
	})

	return pkg.localPosition(function) + function.Name() + strings.TrimPrefix(signature, "func")
}

// localPosition gives "file:line: " for an object of this package, and otherwise "".
func (pkg *loadedPackage) localPosition(object types.Object) string {
	if object.Pkg() != pkg.types {
		return ""
	}
	return pkg.position(object.Pos()) + ": "
}

func (pkg *loadedPackage) explainNoHook(h *hook, v value, r reference) error {
	const advice = "a function of another package is written importpath.Func"
	candidates := namesOf[*types.Func](pkg, r.path)
	if h == makeHook && r.path == "" && pkg.methodOf(v.typ, r.name) != nil {
		return fmt.Errorf("%s is a method, and make has no object to call it on; name a function that returns %s", r.name, v)
	}
	if r.path != "" || h == makeHook {
		return fmt.Errorf("package %s declares no function %s; %s", cmp.Or(r.path, pkg.name), r.name, suggest(r.name, candidates, advice))
	}
	if err := pkg.explainAbsent(pkg.localName(v.typ) + "." + r.name); !errors.Is(err, errNotFound) {
		return err
	}
	for selection := range types.NewMethodSet(v.typ).Methods() {
		switch method := selection.Obj(); {
		case method.Pkg() == pkg.types || token.IsExported(method.Name()):
			candidates = append(candidates, method.Name())
		case method.Name() == r.name:
			return fmt.Errorf("method %s is not exported, so only %s can call it; export it, or generate the pool there", r.name, method.Pkg().Path())
		}
	}
	return fmt.Errorf("%s has no method %s, and package %s declares no such function; %s", v, r.name, pkg.name, suggest(r.name, candidates, advice))
}
