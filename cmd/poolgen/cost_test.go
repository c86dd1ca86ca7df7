//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The usual package has this many files, each of about 500 lines.
const usualFiles = 20

// BenchmarkCost reports each cost as a multiple of its baseline's, from
// interleaved runs. Both count the go commands that a run starts.
func BenchmarkCost(b *testing.B) {
	usual, large := writePackage(b, usualFiles), writePackage(b, 10*usualFiles)
	one := []string{"poolgen", "-type", "T0x0"}
	ten := []string{"poolgen", "-type", "T0x0,T1x0,T2x0,T3x0,T4x0,T5x0,T6x0,T7x0,T8x0,T9x0"}
	for _, c := range []struct {
		name              string
		subject, baseline job
	}{
		{"one-type/go-list", job{usual, one}, job{usual, []string{"go", "list", "-export", "-deps"}}},
		{"ten-types/one-type", job{usual, ten}, job{usual, one}},
		{"ten-times-the-package/usual", job{large, one}, job{usual, one}},
	} {
		b.Run(c.name, func(b *testing.B) {
			// The first runs fill the build cache.
			c.subject.run(b, &cost{})
			c.baseline.run(b, &cost{})
			var subject, baseline cost
			for b.Loop() {
				c.subject.run(b, &subject)
				c.baseline.run(b, &baseline)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(subject.cpuSeconds*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(subject.cpuSeconds/baseline.cpuSeconds, "cpu-ratio")
			b.ReportMetric(subject.peakMemory/baseline.peakMemory, "memory-ratio")
		})
	}
}

type cost struct{ cpuSeconds, peakMemory float64 }

// A job is a command, and the package to run it in.
type job struct {
	dir  string
	args []string
}

// run adds the job's cost to total, and removes its output so that every run does the same work.
func (j job) run(b *testing.B, total *cost) {
	command := exec.CommandContext(b.Context(), j.args[0], j.args[1:]...)
	command.Dir, command.Stderr = j.dir, b.Output()
	require.NoError(b, command.Run())
	state := command.ProcessState
	total.cpuSeconds += (state.UserTime() + state.SystemTime()).Seconds()
	total.peakMemory += float64(state.SysUsage().(*syscall.Rusage).Maxrss)

	generated, err := filepath.Glob(filepath.Join(j.dir, "*_gen*.go"))
	require.NoError(b, err)
	for _, path := range generated {
		require.NoError(b, os.Remove(path))
	}
}

func writePackage(b *testing.B, files int) string {
	const declarations = `
// %[1]s handles requests.
type %[1]s struct {
	client *http.Client
	seen   map[string]int
}

func (t *%[1]s) Reset() { clear(t.seen) }

func (t *%[1]s) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, values := range r.Header {
		if t.seen[name] += len(values); t.seen[name] > 100 {
			http.Error(w, "too many of "+name, http.StatusBadRequest)
			return
		}
	}
	w.WriteHeader(http.StatusNoContent)
}
`
	dir := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/app\n\ngo 1.22\n"), 0o600))
	for file := range files {
		var text strings.Builder
		text.WriteString("package app\n\nimport \"net/http\"\n")
		for i := range 28 {
			fmt.Fprintf(&text, declarations, fmt.Sprintf("T%dx%d", file, i))
		}
		require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("file%d.go", file)), []byte(text.String()), 0o600))
	}
	return dir
}
