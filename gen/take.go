package gen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/templates"
)

// resolveTake finds the field in which Take keeps the lease, and leaves out the templates that p cannot have.
func (pkg *loadedPackage) resolveTake(p *pool) error {
	fields := pkg.leaseFields(p)
	if len(fields) == 0 {
		p.leftOut = slices.Concat(templates.LeaseField, templates.Take, templates.KeyedTake)
		return nil
	}
	p.leaseField = fields[0]

	if pkg.declaresTakeOrPut(p.stem.rename("ThingPool")) {
		p.leftOut = append(p.leftOut, templates.Take...)
	}
	if pkg.declaresTakeOrPut(p.stem.rename("KeyedThingPool")) {
		p.leftOut = append(p.leftOut, templates.KeyedTake...)
	}

	return pkg.checkLeaseHidesNoHook(p, fields)
}

// leaseFields names, in order, the fields of p's lease type that the pooled struct has wherever the pool is built.
func (pkg *loadedPackage) leaseFields(p *pool) []string {
	sites := func(name string) []site { return pkg.sitesBuiltWith(p.builtOn, name) }
	definitions := typeReader{sites: sites, underlying: true}

	var versions []spelling
	for _, v := range definitions.meanings(spelling{expr: p.value.expr}) {
		pointer, ok := v.expr.(*ast.StarExpr)
		if !ok {
			return nil
		}
		versions = append(versions, definitions.meanings(spelling{pointer.X, v.trail})...)
	}

	aliases, lease := typeReader{sites: sites}, p.stem.rename("ThingPoolLease")
	common := aliases.fieldsOfType(versions[0], lease)
	for _, version := range versions[1:] {
		fields := aliases.fieldsOfType(version, lease)
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(fields, name) })
	}
	return common
}

// fieldsOfType names the fields of holder, if it is a struct, that have the type of that name in every build.
func (r typeReader) fieldsOfType(holder spelling, typeName string) []string {
	definition, ok := holder.expr.(*ast.StructType)
	if !ok {
		return nil
	}
	isOther := func(s spelling) bool { return s.name() != typeName }

	var names []string
	for _, field := range definition.Fields.List {
		typ := spelling{field.Type, holder.trail}
		if slices.ContainsFunc(r.meanings(typ), isOther) {
			continue
		}

		if field.Names == nil {
			names = append(names, typ.name())
		}
		for _, name := range field.Names {
			if name.Name != "_" {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// declaresTakeOrPut reports whether the package adds either method to a type, in any build or in its tests.
func (pkg *loadedPackage) declaresTakeOrPut(typeName string) bool {
	aliases := typeReader{sites: func(name string) []site { return pkg.index[name] }}

	for key, sites := range pkg.index {
		receiver, method, _ := strings.Cut(key, ".")
		isHandWritten := slices.ContainsFunc(sites, func(s site) bool { return s.source.header == nil })
		if method != "Take" && method != "Put" || !isHandWritten {
			continue
		}

		for _, s := range aliases.meanings(spelling{expr: ast.NewIdent(receiver)}) {
			s.expr = withoutStar(s.expr) // an alias may stand for the pointer
			if slices.ContainsFunc(aliases.meanings(s), func(base spelling) bool { return base.name() == typeName }) {
				return true
			}
		}
	}
	return false
}

// checkLeaseHidesNoHook refuses an inherited hook that an embedded lease would hide, or make ambiguous, once it exists.
func (pkg *loadedPackage) checkLeaseHidesNoHook(p *pool, leaseFields []string) error {
	embedsLease := slices.ContainsFunc(leaseFields, func(name string) bool {
		object, _, _ := types.LookupFieldOrMethod(p.value.typ, false, pkg.types, name)
		field, ok := object.(*types.Var)
		return ok && field.Embedded()
	})
	if !embedsLease {
		return nil
	}

	for _, h := range hooks {
		b := p.bindings[h]
		if b == nil || b.method == nil {
			continue
		}

		name := b.method.Name()
		_, path, _ := types.LookupFieldOrMethod(p.value.typ, false, pkg.types, name)
		isInherited := len(path) > 1
		if isInherited && slices.Contains(poolPart.members(), "ThingPoolLease."+name) {
			return fmt.Errorf("-%s %s: %s is hidden by the %[2]s of the lease that %[4]s embeds; give the lease's field a name",
				h.name, name, pkg.declaration(b.method), p.value)
		}
	}
	return nil
}
