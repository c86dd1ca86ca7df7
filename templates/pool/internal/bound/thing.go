package bound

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
