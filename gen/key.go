package gen

import (
	"fmt"
	"go/ast"
	"go/types"
)

// A key is K, the type by which a keyed pool sorts its objects. Unlike V, it is always the type as given.
type key struct {
	expr ast.Expr
	typ  types.Type
}

func (k *key) String() string { return describe(k.expr) }

func (pkg *loadedPackage) resolveKey(t typeExpr) (*key, error) {
	expr, typ, err := pkg.resolveType(t)
	if err != nil {
		return nil, err
	}
	if !types.Comparable(typ) {
		var at string
		if name := pkg.localName(typ); name != "" {
			at = pkg.localPosition(pkg.types.Scope().Lookup(name))
		}
		return nil, fmt.Errorf("%snot comparable, as %s; give a type that can be a map's key", at, whyIncomparable("it", typ))
	}
	return &key{expr: expr, typ: typ}, nil
}

// whyIncomparable names the innermost part of t that == cannot compare.
func whyIncomparable(subject string, t types.Type) string {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			if !types.Comparable(field.Type()) {
				return whyIncomparable("field "+field.Name(), field.Type())
			}
		}
	case *types.Array:
		return whyIncomparable("an element of "+subject, t.Elem())
	case *types.Map:
		return subject + " is a map"
	case *types.Signature:
		return subject + " is a func"
	}
	return subject + " is a slice"
}

// isGatheredBy reports whether signature ends in ...K. Such a make can be called without the key, but is not meant to be.
func (k *key) isGatheredBy(signature *types.Signature) bool {
	params := signature.Params()
	return signature.Variadic() && types.Identical(params.At(params.Len()-1).Type(), types.NewSlice(k.typ))
}
