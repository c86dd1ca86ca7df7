package measure

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"
)

// A Benchmark is one run of one benchmark. It has a new process of a test
// binary, so that it inherits no other's heap, and no test runs there.
type Benchmark struct {
	Binary    Command
	Name      string // in full
	Benchtime time.Duration
}

// ResultVariable names the file in which a generated benchmark leaves its result.
const ResultVariable = "POOLGEN_BENCH_RESULT"

// RunPrinted runs b, and gives the result that it prints. Nothing else in its binary may print.
func (w Workspace) RunPrinted(ctx context.Context, b Benchmark) (*benchfmt.Result, error) {
	printed, err := w.runBenchmark(ctx, b)
	if err != nil {
		return nil, err
	}
	return b.parse(printed, printed)
}

// RunGenerated runs b, and gives the result that it leaves in a file, whatever its binary prints.
func (w Workspace) RunGenerated(ctx context.Context, b Benchmark) (*benchfmt.Result, error) {
	// The file is emptied first, so that a run which leaves no result is not given the last one's.
	path := filepath.Join(w.Dir, "result.txt")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return nil, err
	}
	b.Binary.Env = append(slices.Clone(b.Binary.Env), ResultVariable+"="+path)

	printed, err := w.runBenchmark(ctx, b)
	if err != nil {
		return nil, err
	}
	result, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return b.parse(result, printed)
}

func (w Workspace) runBenchmark(ctx context.Context, b Benchmark) (printed []byte, err error) {
	b.Binary.Args = slices.Concat(b.Binary.Args, []string{
		"-test.run=^$",
		"-test.bench=^" + strings.ReplaceAll(regexp.QuoteMeta(b.Name), "/", "$/^") + "$",
		"-test.benchtime=" + b.Benchtime.String(),
		"-test.v", // prints the reason for a skip
	})
	printed, err = w.Run(ctx, b.Binary)
	if err != nil {
		return nil, fmt.Errorf("%s failed: %w", b.Name, err)
	}
	return printed, nil
}

// parse gives the first result in text. If there is none, the error ends with what was printed.
func (b Benchmark) parse(text, printed []byte) (*benchfmt.Result, error) {
	for reader := benchfmt.NewReader(bytes.NewReader(text), ""); reader.Scan(); {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			return result, nil
		}
	}
	return nil, fmt.Errorf("%s gave no result:\n%s", b.Name, bytes.TrimSpace(printed))
}
