package leaks

import "testing"

func NoError(*testing.T, error) {}

func TestBorrowIsMeantToSucceed(t *testing.T) {
	_, err := p.Borrow(ctx) // want `thrown away`
	NoError(t, err)
	if _, err := p.Borrow(ctx); err != nil { // want `thrown away`
		t.Fatal(err)
	}
}
