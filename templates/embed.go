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
	"strings"

	"github.com/poolgen/poolgen/internal/flatten"
)

//go:embed pool/internal/*/*.go
var embedded embed.FS

// Parts holds the parts' source files, as internal/<part>/<name>.go.
var Parts, _ = fs.Sub(embedded, "pool") // only a malformed name fails

// The templates of each generated file, as paths in Parts, in the order they appear in it.
var (
	Pool       = slices.Concat(plainPool, of("api", "hooks", "admission", "store", "affinity", "waiters", "tasks", "bound", "minmax"))
	Keyed      = slices.Concat(of("keyed"), keyedPool, of("budget"))
	Benchmarks = of("benchmark")
)

// The files of Pool and Keyed that only a struct with a field for its lease gets.
var (
	LeaseField = []string{"internal/pool/take_field.go", "internal/pool/glue_take.go"} // what the other two need, and its twin
	Take       = []string{"internal/pool/take.go"}
	KeyedTake  = []string{"internal/keyed/take.go"}
)

// The part pool is in two outputs, as it holds some code that only a keyed pool needs.
var plainPool, keyedPool = splitKeyed(of("pool"))

// Exporter gives the templates of the file for a metrics system, with or without those for a keyed pool.
func Exporter(system string, keyed bool) []string {
	base := "internal/metrics/" + system
	if keyed {
		return []string{base + ".go", base + keyedSuffix}
	}
	return []string{base + ".go"}
}

// keyedSuffix ends the name of a file that only a keyed pool needs.
const keyedSuffix = "_keyed.go"

func splitKeyed(names []string) (plain, keyed []string) {
	for _, name := range names {
		if strings.HasSuffix(name, keyedSuffix) {
			keyed = append(keyed, name)
		} else {
			plain = append(plain, name)
		}
	}
	return plain, keyed
}

func of(parts ...string) []string { return flatten.Templates(Parts, parts...) }
