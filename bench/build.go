package main

import (
	"archive/zip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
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

// benchmarks are generated and compiled in a folder of their own. So a run
// measures the templates as they are now, and changes no file of the checkout.
type benchmarks struct {
	workspace measure.Workspace
	folder    string
}

func (b benchmarks) build(ctx context.Context, against string, progress *log.Logger) error {
	progress.Print("Generating a pool, and building the benchmarks")
	if err := b.compile(ctx, present, "..", "rivals", "-type", "Message", "-key", "string"); err != nil || against == "" {
		return err
	}
	progress.Print("The same with the generator at ", against)
	generator := filepath.Join(b.workspace.Dir, "generator")
	if err := b.checkOut(ctx, against, generator); err != nil {
		return fmt.Errorf("-against %s: %w", against, err)
	}
	return b.compile(ctx, earlier, generator, "rivals,earlier", "-type", "Message", "-bench=false")
}

// compile copies the sources to a folder beside binary, and has the generator of a checkout write their pool.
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
	for _, command := range [][]string{
		{"go", "-C", source, "mod", "edit", "-replace=github.com/poolgen/poolgen=" + root},
		slices.Concat([]string{"go", "-C", checkout, "run", "./cmd/poolgen"}, flags, []string{filepath.Join(source, "rivals")}),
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
	if _, err := b.workspace.Run(ctx, measure.Command{Args: args, Env: []string{"POOLGEN_CHECK=", "GOWORK=off"}}); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return nil
}
