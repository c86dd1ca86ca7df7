package gen

import (
	"maps"
	"slices"

	"github.com/poolgen/poolgen/templates"
)

// A part is one kind of generated file: some templates, and glue.
type part struct {
	system      string // an exporter's word in -metrics
	templates   func() []*template
	glueNames   []string
	glueImports []string
}

var (
	poolPart = &part{
		templates: parseOnce(templates.Pool),
		glueNames: []string{
			"thingPoolValue", "thingPoolBound", "thingPoolMake", "thingPoolActivate",
			"thingPoolValidate", "thingPoolPassivate", "thingPoolReset", "thingPoolDestroy",
		},
		glueImports: []string{"context", "errors"},
	}
	benchPart = &part{
		templates:   parseOnce(templates.Benchmarks),
		glueNames:   []string{"thingPoolBenchSetup"},
		glueImports: []string{"context", "reflect", "testing"},
	}
	exporterParts = []*part{
		{system: "prometheus", templates: parseOnce(templates.Prometheus)},
		{system: "otel", templates: parseOnce(templates.OTel)},
	}
)

// names lists the package-level names of the part, with their markers.
func (p *part) names() []string {
	var names []string
	for _, t := range p.templates() {
		names = append(names, t.names...)
	}
	return append(names, p.glueNames...)
}

// builtins lists the predeclared names that the templates use. The glue uses no others.
func (p *part) builtins() []string {
	var builtins []string
	for _, t := range p.templates() {
		builtins = append(builtins, t.builtins...)
	}
	slices.Sort(builtins)
	return slices.Compact(builtins)
}

// imports gives the name of each package that the part may import, by path.
func (p *part) imports() map[string]string {
	imports := map[string]string{}
	for _, path := range p.glueImports {
		imports[path] = assumedName(path)
	}
	for _, t := range p.templates() {
		maps.Copy(imports, t.imports)
	}
	return imports
}
