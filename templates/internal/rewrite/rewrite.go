// Package rewrite turns each synchronizing operation of a package into a step of package stepped.
//
// It finds the operations in the typed syntax tree, and splices calls around them in the text.
// Nothing moves and no line is added, so a failure points at the real source.
package rewrite

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"
)

const (
	steppedPath  = "github.com/poolgen/poolgen/templates/internal/stepped"
	affinityPath = "github.com/poolgen/poolgen/templates/pool/internal/affinity"
)

// Tags is the flag of the build that the overlay is for.
const Tags = "-tags=stepped"

// Overlay rewrites the packages that match patterns, less their tests, into the folder scratch. It returns
// the file for go build's -overlay flag, or an error with the position of each form that it cannot rewrite.
func Overlay(scratch string, patterns ...string) (string, error) {
	subjects, standIns, err := load(patterns)
	if err != nil {
		return "", err
	}

	var refusals []error
	replace := map[string]string{}
	for _, pkg := range subjects {
		for _, syntax := range pkg.Syntax {
			f := &file{syntax: syntax, fset: pkg.Fset, info: pkg.TypesInfo, standIns: standIns}
			f.plan()
			refusals = append(refusals, f.refusals...)

			original := pkg.Fset.File(syntax.Pos()).Name()
			copied := filepath.Join(scratch, fmt.Sprintf("%d_%s", len(replace), filepath.Base(original)))
			replace[original] = copied
			if err := writeEdited(copied, original, f.edits); err != nil {
				return "", err
			}
		}
	}
	if len(refusals) > 0 {
		return "", errors.Join(refusals...)
	}

	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}

	name := filepath.Join(scratch, "overlay.json")
	return name, os.WriteFile(name, overlay, 0o600)
}

// load type-checks the packages to rewrite, and package stepped, whose names say what has a stand-in.
func load(patterns []string) (subjects []*packages.Package, standIns *types.Package, err error) {
	config := &packages.Config{Mode: packages.LoadSyntax, BuildFlags: []string{Tags}}
	loaded, err := packages.Load(config, slices.Concat(patterns, []string{steppedPath})...)
	if err != nil {
		return nil, nil, err
	}

	for _, pkg := range loaded {
		for _, problem := range pkg.Errors {
			err = errors.Join(err, problem)
		}

		if pkg.PkgPath == steppedPath {
			standIns = pkg.Types
		} else {
			subjects = append(subjects, pkg)
		}
	}

	return subjects, standIns, err
}

// An edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
	closes     bool // it ends a call that another edit began
}

// writeEdited needs the edits of outer nodes to come before those of inner ones.
func writeEdited(copied, original string, edits []edit) error {
	source, err := os.ReadFile(original)
	if err != nil {
		return err
	}

	slices.SortStableFunc(edits, func(a, b edit) int { return a.rank() - b.rank() })

	var edited []byte
	done := 0
	for _, e := range edits {
		edited = append(edited, source[done:e.start]...)
		edited = append(edited, e.text...)
		done = e.end
	}
	edited = append(edited, source[done:]...)

	return os.WriteFile(copied, edited, 0o600)
}

// rank orders edits by place. In one place, what ends there comes before what begins.
func (e edit) rank() int {
	if e.closes {
		return 2 * e.start
	}

	return 2*e.start + 1
}
