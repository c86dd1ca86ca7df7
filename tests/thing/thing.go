// Package thing is the generator's output for the type Thing: the pool that every suite tests.
package thing

//go:generate go run ../../cmd/poolgen -type Thing -key string -bench=false

// Thing stands in for the user's type.
type Thing struct {
	ID         int
	Data       int    // a borrower's data, which Reset wipes
	OnReset    func() // lets a test watch or disturb Reset
	ResetError error  // what Reset gives

	Lease ThingPoolLease // gives the pools Take and Put. Reset leaves it, unless OnReset wipes it
}

// Reset is the only method of Thing that poolgen binds.
func (t *Thing) Reset() error {
	t.Data = 0
	if t.OnReset != nil {
		t.OnReset()
	}
	return t.ResetError
}
