package quiet

import (
	"errors"
	"testing"

	"example.com/app/pools"
)

func ErrorIs(*testing.T, error, error) {}

func NoError(*testing.T, error) bool { return true }

func TestBorrowIsAssertedToSucceed(t *testing.T) {
	l, err := p.Borrow(ctx)
	if !NoError(t, err) {
		return
	}
	l.Return()
}

func Example() {
	_, err := p.TryBorrow(ctx)
	use(err)
}

func TestBorrowIsMeantToFail(t *testing.T) {
	if _, err := p.Borrow(ctx); err == nil {
		t.Fatal("no error")
	}
}

func TestBorrowIsMeantToFailWithoutStopping(t *testing.T) {
	if _, err := p.Borrow(ctx); !errors.Is(err, pools.ErrExhausted) {
		t.Errorf("got %v", err)
	}
}

func TestBorrowIsAssertedToFail(t *testing.T) {
	_, err := p.Borrow(ctx)
	ErrorIs(t, err, pools.ErrExhausted)
}
