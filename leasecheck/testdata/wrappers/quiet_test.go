package wrappers

import (
	"testing"

	"example.com/app/pools"
)

func TestDropsAnObjectAsItWouldWithSyncPool(t *testing.T) {
	if len(pools.NewEvent().Add("text").Line) == 0 {
		t.Fail()
	}
}

func TestGetsTheSameObjectAgain(t *testing.T) {
	first := pools.NewEvent()
	first.Free()
	if pools.NewEvent() != first || len(first.Line) > 0 {
		t.Fail()
	}
}
