package main

import (
	"archive/zip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/internal/measure"
)

//go:embed go.mod go.sum rivals workload
var sources embed.FS

// The test binaries, with the pool of this checkout and with that of an earlier revision.
const (
	present = "rivals.test.exe"
	earlier = "release.test.exe"
)

// boundPoolFlags write the second pool, as in rivals/message.go. Every revision takes them.
var boundPoolFlags = []string{"-type", "Message", "-name", "Bound", "-passivate", "refuseLargeBound", "-bench=false"}

// benchmarks are generated and compiled in a folder of their own. So a run
// measures the templates as they are now, and changes no file of the checkout.
type benchmarks struct {
	workspace measure.Workspace
	folder    string
}

// buildPresent compiles every pool, with the generator of this checkout.
func (b benchmarks) buildPresent(ctx context.Context) error {
	return b.compile(ctx, present, "..", "rivals", "-type", "Message", "-key", "string")
}

// buildEarlier compiles the pools that the generator at a revision writes, and reports whether a keyed one is among them.
func (b benchmarks) buildEarlier(ctx context.Context, revision string) (keyed bool, err error) {
	generator := filepath.Join(b.workspace.Dir, "generator")
	if err := b.checkOut(ctx, revision, generator); err != nil {
		return false, err
	}

	help, err := b.output(ctx, "go", "-C", generator, "run", "./cmd/poolgen", "-h")
	if err != nil {
		return false, err
	}

	if strings.Contains(help, " -key ") {
		return true, b.compile(ctx, earlier, generator, "rivals,earlier", "-type", "Message", "-bench=false", "-key", "string")
	}
	return false, b.compile(ctx, earlier, generator, "rivals,earlier,keyless", "-type", "Message", "-bench=false")
}

// compile copies the sources to a folder beside binary, and has the generator of a checkout write their pools.
func (b benchmarks) compile(ctx context.Context, binary, checkout, tags string, flags ...string) error {
	binary = filepath.Join(b.folder, binary)
	source := strings.TrimSuffix(binary, ".exe") + ".src"
	if err := replace(source, sources); err != nil {
		return err
	}
	// The checkout may hold a pool from go generate, which is not the one to measure.
	generated, err := fs.Glob(sources, "rivals/*_gen*.go")
	for _, name := range generated {
		err = errors.Join(err, os.Remove(filepath.Join(source, name)))
	}
	root, absErr := filepath.Abs("..")
	if err := errors.Join(err, absErr); err != nil {
		return err
	}
	generate := func(flags []string) []string {
		return slices.Concat([]string{"go", "-C", checkout, "run", "./cmd/poolgen"}, flags, []string{filepath.Join(source, "rivals")})
	}
	for _, command := range [][]string{
		{"go", "-C", source, "mod", "edit", "-replace=github.com/poolgen/poolgen=" + root},
		generate(flags),
		generate(boundPoolFlags),
		{"go", "-C", source, "test", "-c", "-vet=off", "-tags=" + tags, "-o", binary, "./rivals"},
	} {
		if err := b.execute(ctx, command...); err != nil {
			return err
		}
	}
	return nil
}

// checkOut writes the files of a revision to folder, and leaves the repository as it is.
func (b benchmarks) checkOut(ctx context.Context, revision, folder string) error {
	if err := b.execute(ctx, "git", "-C", "..", "archive", "--output="+folder+".zip", "--end-of-options", revision); err != nil {
		return err
	}
	archive, err := zip.OpenReader(folder + ".zip")
	if err != nil {
		return err
	}
	defer archive.Close()
	return replace(folder, archive)
}

func replace(folder string, files fs.FS) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	return os.CopyFS(folder, files)
}

func (b benchmarks) execute(ctx context.Context, args ...string) error {
	_, err := b.output(ctx, args...)
	return err
}

func (b benchmarks) output(ctx context.Context, args ...string) (string, error) {
	goflags, _, err := b.workspace.PlainGoflags(ctx)
	if err != nil {
		return "", err
	}

	env := []string{"POOLGEN_CHECK=", "GOWORK=off", goflags}
	stdout, err := b.workspace.Run(ctx, measure.Command{Args: args, Env: env})
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return string(stdout), nil
}
