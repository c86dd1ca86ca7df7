package gen

import (
	"slices"
	"sync"

	"github.com/poolgen/poolgen/internal/flatten"
	"github.com/poolgen/poolgen/templates"
)

// A part is one kind of generated file: some templates, and glue.
type part struct {
	keyed       bool     // it needs the keyed pool
	templates   []string // paths in templates.Parts
	twins       []string // declare the names that the glue does
	glueImports []string
}

var (
	poolPart = &part{
		templates:   templates.Pool,
		twins:       []string{"internal/bound/glue.go", "internal/pool/glue_take.go"},
		glueImports: []string{"context", "errors"},
	}
	benchPart = &part{
		templates:   templates.Benchmarks,
		twins:       []string{"internal/benchmark/glue_bench.go"},
		glueImports: []string{"context", "reflect", "testing"},
	}
	keyedPart = &part{
		keyed:       true,
		templates:   templates.Keyed,
		twins:       []string{"internal/bound/glue_keyed.go"},
		glueImports: []string{"context"},
	}
)

// metricsSystems are the words of -metrics.
var metricsSystems = []string{"prometheus", "otel"}

func exporterPart(system string, keyed bool) *part {
	return &part{keyed: keyed, templates: templates.Exporter(system, keyed)}
}

// without gives a copy of the part that lacks those templates and twins.
func (p *part) without(paths []string) *part {
	isLeftOut := func(path string) bool { return slices.Contains(paths, path) }

	rest := *p
	rest.templates = slices.DeleteFunc(slices.Clone(p.templates), isLeftOut)
	rest.twins = slices.DeleteFunc(slices.Clone(p.twins), isLeftOut)
	return &rest
}

var flattenOnce = sync.OnceValues(func() (map[string]*flatten.File, error) { return flatten.All(templates.Parts) })

// flattened panics on a template that is missing or does not parse, which no build that passes its tests has.
func flattened(paths []string) []*flatten.File {
	all, err := flattenOnce()
	if err != nil {
		panic(err)
	}

	files := make([]*flatten.File, len(paths))
	for i, path := range paths {
		if files[i] = all[path]; files[i] == nil {
			panic("no template " + path)
		}
	}
	return files
}

// names lists the package-level names of the part, with their markers.
func (p *part) names() []string {
	var names []string
	for _, t := range flattened(slices.Concat(p.templates, p.twins)) {
		names = append(names, t.Names...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !flatten.Marker.MatchString(name) })
}

// members lists the methods and fields that the templates declare, as Type.Member.
func (p *part) members() []string {
	var members []string
	for _, t := range flattened(p.templates) {
		members = append(members, t.Members...)
	}
	return members
}

// builtins lists the predeclared names that the templates use. The glue uses no others.
func (p *part) builtins() []string {
	var builtins []string
	for _, t := range flattened(p.templates) {
		builtins = append(builtins, t.Builtins...)
	}
	slices.Sort(builtins)
	return slices.Compact(builtins)
}

// imports gives the name of each package that the part may import, by path.
func (p *part) imports() map[string]string {
	paths := slices.Clone(p.glueImports)
	for _, t := range flattened(p.templates) {
		paths = append(paths, t.Imports...)
	}

	imports := map[string]string{}
	for _, path := range paths {
		imports[path] = flatten.AssumedName(path)
	}
	return imports
}
