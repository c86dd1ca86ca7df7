package refused

import (
	"sync"
	counters "sync/atomic"
)

type named chan int

func ranges[C ~chan int](c chan int, n named, generic C) {
	for range c { // refused: a range over a channel
	}
	for range n { // refused: a range over a channel
	}
	for range generic { // refused: a range over a channel
	}
	for range cap(c) {
	}
}

func selects(c chan int) {
	select {
	case <-c:
	case c <- 1: // refused: a select that sends
	}
	select {
	case c <- 1: // refused: a select that sends
	default:
	}
	select {} // refused: a select with no case
}

func pair[A, B any](A, B) {}

func starts(c chan int) {
	go close(c)        // refused: a go statement on a builtin
	go pair(1, 2)      // refused: a go statement that infers type arguments
	go pair[int](1, 2) // refused: a go statement that infers type arguments
	go pair[int, int](1, 2)
}

type embeds struct {
	sync.RWMutex // refused: sync.RWMutex
	sync.Map
	value counters.Value // refused: atomic.Value
}

func calls(e *embeds, n *int32, l sync.Locker) { // refused: sync.Locker
	l.Lock()                // refused: (sync.Locker).Lock
	e.Clear()               // refused: (*sync.Map).Clear
	counters.AddInt32(n, 1) // refused: sync/atomic.AddInt32
	_ = sync.OnceFunc       // refused: sync.OnceFunc
}
