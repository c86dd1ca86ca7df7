package traps

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A pool is what is known of the result of one call of a constructor.
type pool struct {
	typ        types.Type
	config     settings // without the fields that a Reconfigure may change
	configName string   // the config's type, as the package writes it
	isKeyed    bool
	validate   setting // the factory's

	mayPrepare bool
	mayEvict   bool
}

// poolMadeAt reads the call at at, if it is one of a constructor.
func (r *reader) poolMadeAt(at inspector.Cursor) (pool, bool) {
	call := at.Node().(*ast.CallExpr)
	fn, _ := r.callee(call)
	defaults := r.summaryOf(fn).Defaults
	if defaults == nil || call.Ellipsis.IsValid() || !isFactory(r.info.TypeOf(call.Args[0])) {
		return pool{}, false
	}

	config := configOfConstructor(fn)
	p := pool{
		typ:        fn.Signature().Results().At(0).Type(),
		config:     slices.Clone(defaults),
		configName: types.TypeString(config, r.qualifier),
		isKeyed:    isKeyedConfig(config),
		validate:   r.recordOf(call.Args[0], r.info.TypeOf(call.Args[0])).get(validate),
	}
	for _, option := range call.Args[1:] {
		p.config = append(p.config, r.optionOf(option, config)...)
	}

	trail := r.trailOf(at, p.typ)
	p.mayPrepare = trail.isLost || len(trail.methods["Prepare"]) > 0
	p.mayEvict = trail.mayBeEvicted || len(trail.methods[evict]) > 0 // few programs do, so being lost is no sign
	for _, method := range trail.methods["Reconfigure"] {
		p.config = append(p.config, r.reconfigurationAt(method, config).uncertain()...)
	}

	return p, true
}

// reconfigurationAt gives what a mention of Reconfigure does to config.
func (r *reader) reconfigurationAt(method inspector.Cursor, config types.Type) settings {
	if method.ParentEdgeKind() == edge.CallExpr_Fun {
		arguments := method.Parent().Node().(*ast.CallExpr).Args
		if len(arguments) == 1 && configOfOption(r.info.TypeOf(arguments[0])) != nil {
			return r.optionOf(arguments[0], config)
		}
	}

	return unreadable(config)
}

func (r *reader) qualifier(pkg *types.Package) string {
	if pkg == r.pass.Pkg {
		return ""
	}

	return pkg.Name()
}
