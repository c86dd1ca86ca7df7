package gen

import (
	"maps"
	"slices"

	"github.com/poolgen/poolgen/internal/flatten"
	"github.com/poolgen/poolgen/templates"
)

// A part is one kind of generated file: some templates, and glue.
type part struct {
	keyed       bool // it needs the keyed pool
	templates   func() []*template
	twins       func() []*template // declare the names that the glue does
	glueImports []string
}

var (
	poolPart = &part{
		templates:   parseOnce(templates.Pool),
		twins:       parseOnce([]string{"internal/bound/glue.go"}),
		glueImports: []string{"context", "errors"},
	}
	benchPart = &part{
		templates:   parseOnce(templates.Benchmarks),
		twins:       parseOnce([]string{"internal/benchmark/glue_bench.go"}),
		glueImports: []string{"context", "reflect", "testing"},
	}
	keyedPart = &part{
		keyed:       true,
		templates:   parseOnce(templates.Keyed),
		twins:       parseOnce([]string{"internal/bound/glue_keyed.go"}),
		glueImports: []string{"context"},
	}
)

// metricsSystems are the words of -metrics.
var metricsSystems = []string{"prometheus", "otel"}

func exporterPart(system string, keyed bool) *part {
	return &part{keyed: keyed, templates: parseOnce(templates.Exporter(system, keyed)), twins: parseOnce(nil)}
}

// names lists the package-level names of the part, with their markers.
func (p *part) names() []string {
	var names []string
	for _, t := range slices.Concat(p.templates(), p.twins()) {
		names = append(names, t.names...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !flatten.Marker.MatchString(name) })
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
