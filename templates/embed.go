// Package templates holds the text that is the same for every pool. It is in
// parts: packages under pool/internal, which the compiler, the linter and the tests
// see as plain Go, and which the generator flattens into one. A part's package
// comment becomes its heading there. Files named glue*.go and thing.go are twins:
// they stand in for what the generator writes for each type, and for the user's code.
package templates

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/poolgen/poolgen/internal/flatten"
)

// Files holds the parts' source files, as pool/internal/<part>/<name>.go.
//
//go:embed pool/internal/*/*.go
var Files embed.FS

// Parts is the folder pool of Files.
var Parts, _ = fs.Sub(Files, "pool") // only a malformed name fails

// The templates of each generated file, as paths in Parts, in the order they appear in it.
var (
	Pool       = slices.DeleteFunc(flatten.Templates(Parts, "pool", "api", "hooks", "admission", "store", "waiters", "tasks", "bound"), isSeam)
	Benchmarks = flatten.Templates(Parts, "benchmark")
	Keyed      = append(flatten.Templates(Parts, "keyed"), seam)
	Prometheus = Exporter("prometheus", false)
	OTel       = Exporter("otel", false)
)

// seam is the one file of the plain pool's part that only a keyed pool needs.
const seam = "internal/pool/usage_keyed.go"

func isSeam(name string) bool { return name == seam }

// Exporter gives the templates of the file for a metrics system, with or without those for a keyed pool.
func Exporter(system string, keyed bool) []string {
	base := "internal/metrics/" + system
	return slices.DeleteFunc(flatten.Templates(Parts, "metrics"), func(name string) bool {
		return name != base+".go" && (!keyed || name != base+"_keyed.go")
	})
}
