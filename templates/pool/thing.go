// Package pool is the generator's output for the type Thing, from the parts under internal.
// The tests here use nothing but its API.
package pool

import (
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/benchmark"
)

//go:generate go run ../../cmd/poolgen -type Thing -key string -bench=false

// Thing stands in for the user's type.
type Thing struct {
	ID         int
	Data       int    // a borrower's data, which Reset wipes
	OnReset    func() // lets a test watch or disturb Reset
	ResetError error  // what Reset gives
}

// V is the pooled value.
type V = *Thing

// Reset is the only method of Thing that poolgen binds.
func (t *Thing) Reset() error {
	t.Data = 0
	if t.OnReset != nil {
		t.OnReset()
	}
	return t.ResetError
}

// BenchmarkThingPool compares the pool with its rivals. Generated benchmarks are
// in a test file, which no other package can call, so this runs the part itself.
func BenchmarkThingPool(b *testing.B) { benchmark.BenchmarkThingPool(b) }
