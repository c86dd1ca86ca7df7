package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/internal/toolchain"
	"github.com/poolgen/poolgen/leasecheck"
)

const exitFindings = 1

const vetUsage = `Usage: poolgen vet [-tags list] [packages]

Finds leases that are never ended, and objects that are used after Return, in the
packages (default ".") and their tests. Exits 1 if it finds any.

  -tags list  build tags for loading the packages

A //poolgen:ignore comment silences its line, or the statement or function below it.
`

type vetFinding struct {
	at      token.Position
	message string
}

func runVet(args []string, stdout, stderr io.Writer) int {
	findings, err := vet(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, _ = io.WriteString(stdout, vetUsage)
		return exitOK
	case err != nil:
		_, _ = fmt.Fprintln(stderr, "poolgen:", err)
		return exitRefused
	case len(findings) == 0:
		return exitOK
	}
	here, _ := os.Getwd() // without it, the paths stay absolute
	for _, f := range findings {
		if name, err := filepath.Rel(here, f.at.Filename); err == nil && filepath.IsLocal(name) {
			f.at.Filename = name
		}
		_, _ = fmt.Fprintf(stdout, "%s: %s\n", f.at, f.message)
	}
	return exitFindings
}

func vet(args []string) ([]vetFinding, error) {
	flags := flag.NewFlagSet("poolgen vet", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	tags := flags.String("tags", "", "")
	if err := flags.Parse(args); err != nil {
		return nil, fmt.Errorf("%w; see poolgen vet -h", err)
	}
	loaded, err := loadForVet(*tags, flags.Args())
	if err != nil {
		return nil, err
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{leasecheck.Analyzer}, loaded, nil)
	if err != nil {
		return nil, err
	}
	var findings []vetFinding
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, fmt.Errorf("checking %s: %w", action.Package, action.Err)
		}
		for _, d := range action.Diagnostics {
			findings = append(findings, vetFinding{sourcePosition(action.Package, d.Pos), d.Message})
		}
	}
	slices.SortFunc(findings, func(a, b vetFinding) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), cmp.Compare(a.at.Offset, b.at.Offset))
	})
	return slices.Compact(findings), nil // a package is checked both with its tests and without
}

// sourcePosition corrects the folder of a cgo file: under -trimpath, the build
// cache may hold cgo's output for a copy of the package in another place.
func sourcePosition(pkg *packages.Package, pos token.Pos) token.Position {
	at := pkg.Fset.Position(pos)
	if name := filepath.Join(pkg.Dir, filepath.Base(at.Filename)); slices.Contains(pkg.GoFiles, name) {
		at.Filename = name
	}
	return at
}

func loadForVet(tags string, patterns []string) ([]*packages.Package, error) {
	if i := slices.IndexFunc(patterns, func(p string) bool { return strings.HasPrefix(p, "-") }); i >= 0 {
		return nil, fmt.Errorf("unexpected %q after the packages; flags come first", patterns[i])
	}
	config := packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Tests: true}
	config.Env = append(os.Environ(), "GOPACKAGESDRIVER=off")
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	loaded, err := packages.Load(&config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("the go command cannot load the packages: %w", err)
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no package matches %s; run poolgen vet in a module", cmp.Or(strings.Join(patterns, " "), "."))
	}
	for pkg := range packages.Postorder(loaded) {
		if len(pkg.Errors) == 0 {
			continue
		}
		cause := pkg.Errors[0] // the rest often follow from it
		fault := "cannot load " + pkg.PkgPath + ": " + strings.TrimPrefix(cause.Error(), "-: ")
		if cause.Kind == packages.ListError {
			return nil, errors.New(fault)
		}
		return nil, toolchain.Blame(".", fault, "fix that first")
	}
	return loaded, nil
}
