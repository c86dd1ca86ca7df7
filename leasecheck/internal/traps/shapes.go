package traps

import (
	"go/types"
	"slices"
	"strings"
)

// The generated declarations are known by their names and shapes, which hold for every stem and release.

func declaresConfig(pkg *types.Package) bool {
	return slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
		return strings.HasSuffix(name, "PoolConfig") && isConfig(pkg.Scope().Lookup(name).Type())
	})
}

func isConfig(t types.Type) bool { return isPlainConfig(t) || isKeyedConfig(t) }

func isPlainConfig(t types.Type) bool {
	stem, ok := strings.CutSuffix(nameOf(t), "PoolConfig")
	return ok && nameOf(typeOfField(t, "WhenExhausted")) == stem+"PoolAction"
}

func isKeyedConfig(t types.Type) bool {
	return strings.HasSuffix(nameOf(t), "PoolConfig") && isPlainConfig(typeOfField(t, perKey)) &&
		typeOfField(t, maxTotal) != nil
}

func isFactory(t types.Type) bool {
	return strings.HasSuffix(nameOf(t), "PoolFactory") && typeOfField(t, validate) != nil
}

// isRecord reports whether the fields of a t are followed.
func isRecord(t types.Type) bool { return isConfig(t) || isFactory(t) }

func isConfigPointer(t types.Type) bool { return isPointer(t) && isConfig(pointee(t)) }

// configOfOption gives the config that a t edits, or nil if t is no option.
func configOfOption(t types.Type) types.Type {
	signature, ok := t.Underlying().(*types.Signature)
	if !ok || signature.Params().Len() != 1 || !isConfigPointer(signature.Params().At(0).Type()) {
		return nil
	}

	return pointee(signature.Params().At(0).Type())
}

// configOfConstructor gives the config of the pool that fn makes, or nil if fn is no generated constructor.
// The name counts, as a function of the user's with the same signature may add options of its own.
func configOfConstructor(fn *types.Func) types.Type {
	signature := fn.Signature()
	if !signature.Variadic() || signature.Params().Len() != 2 || signature.Results().Len() == 0 {
		return nil
	}

	poolName := nameOf(pointee(signature.Results().At(0).Type()))
	isNamed := isNamedFor(fn, "New"+poolName) || isNamedFor(fn, "MustNew"+poolName)
	options, isSlice := signature.Params().At(1).Type().(*types.Slice)
	if !isNamed || !isSlice || !isFactory(signature.Params().At(0).Type()) {
		return nil
	}

	config := configOfOption(options.Elem())
	if !isDeclaredBeside(config, fn) {
		return nil
	}

	return config
}

// givesDefaults reports whether fn is the generated function that returns the defaults of config.
func givesDefaults(fn *types.Func, config types.Type) bool {
	results := fn.Signature().Results()
	return isNamedFor(fn, "Default"+nameOf(config)) && isDeclaredBeside(config, fn) &&
		results.Len() == 1 && types.Identical(results.At(0).Type(), config)
}

// isNamedFor ignores case, which an unexported stem changes.
func isNamedFor(fn *types.Func, name string) bool {
	return fn.Signature().Recv() == nil && strings.EqualFold(fn.Name(), name)
}

func isDeclaredBeside(t types.Type, fn *types.Func) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() == fn.Pkg()
}

func isDuration(t types.Type) bool {
	return nameOf(t) == "Duration" && types.TypeString(types.Unalias(t), nil) == "time.Duration"
}

func isPointer(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Pointer)
	return ok
}

// pointee gives what t points to, or t itself if it is no pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}

	return t
}

func nameOf(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Name()
	}

	return ""
}

func fieldsOf(t types.Type) []*types.Var {
	if structure, ok := t.Underlying().(*types.Struct); ok {
		return slices.Collect(structure.Fields())
	}

	return nil
}

func typeOfField(t types.Type, name string) types.Type {
	for _, field := range fieldsOf(t) {
		if field.Name() == name {
			return field.Type()
		}
	}

	return nil
}
