package worth

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/internal/measure"
)

// A goTool runs the go command with the user's build flags, and without instrumentation.
type goTool struct {
	workspace measure.Workspace
	goflags   string // a setting for the environment
	tags      string
}

func (g goTool) run(ctx context.Context, verb string, args ...string) ([]byte, error) {
	command := []string{"go", verb}
	if g.tags != "" { // an empty flag would override GOFLAGS
		command = append(command, "-tags="+g.tags)
	}
	return g.workspace.Run(ctx, measure.Command{Args: slices.Concat(command, args), Env: []string{g.goflags}})
}

// compile builds the test binary of a package or a file, in the workspace, and gives its path.
func (g goTool) compile(ctx context.Context, source, name string) (string, error) {
	binary := filepath.Join(g.workspace.Dir, name+".test.exe")
	_, err := g.run(ctx, "test", "-c", "-vet=off", "-o", binary, source)
	return binary, err
}

const emptyBenchmark = `package machine

import "testing"

func BenchmarkNothing(*testing.B) {}
`

// machine gives the system and the processor, as go test labels them. Package testing tells them
// only by printing, so they are taken from a benchmark that shares its output with nobody.
func (g goTool) machine(ctx context.Context) ([]benchfmt.Config, error) {
	source := filepath.Join(g.workspace.Dir, "machine_test.go")
	if err := os.WriteFile(source, []byte(emptyBenchmark), 0o600); err != nil {
		return nil, err
	}
	binary, err := g.compile(ctx, source, "machine")
	if err != nil {
		return nil, fmt.Errorf("the go command cannot build an empty benchmark: %w", err)
	}

	nothing := measure.Benchmark{
		Binary:    measure.Command{Args: []string{binary}},
		Name:      "BenchmarkNothing",
		Benchtime: time.Nanosecond,
	}
	result, err := g.workspace.RunPrinted(ctx, nothing)
	if err != nil {
		return nil, fmt.Errorf("this machine cannot run what the go command builds: %w", err)
	}
	return result.Config, nil
}
