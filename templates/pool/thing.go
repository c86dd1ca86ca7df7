// Package pool is the source of every generated pool, written as plain Go over
// the stand-in type Thing so that the compiler, the linter and the tests see it.
// The generator renames ThingPool and thingPool, and spells out V.
package pool

// Thing stands in for the user's type.
type Thing struct {
	ID      int
	Data    int    // a borrower's data, which Reset wipes
	OnReset func() // lets a test watch or disturb Reset
}

// Reset is the only method of Thing that poolgen binds.
func (t *Thing) Reset() {
	t.Data = 0
	if t.OnReset != nil {
		t.OnReset()
	}
}
