//go:build go1.22

// Package forms spells each operation in many ways.
package forms

import (
	"runtime"
	locks "sync"
	"sync/atomic"
)

type named chan int

func holding(values ...int) chan int {
	c := make(chan int, 4)
	for _, v := range values {
		c <- v
	}
	return c
}

func closed() chan int {
	c := make(chan int)
	close(c)
	return c
}

func first[C ~chan int](c C) int { return <-c }

// forms each get a channel that holds 1 and 2, and must give 1.
var forms = map[string]struct {
	steps int
	run   func(c chan int) int
}{
	"no operation": {0, func(c chan int) int { return len("a") + cap(c) - 4 }},
	"return":       {1, func(c chan int) int { return <-c }},
	"named":        {1, func(c chan int) int { return <-named(c) }},
	"generic":      {1, func(c chan int) int { return first(c) }},
	"length":       {1, func(c chan int) int { return len(c) - 1 }},
	"operands":     {2, func(c chan int) int { return -<-c + <-c }},
	"negated condition": {1, func(c chan int) int {
		if !(<-c == 1) {
			return 0
		}
		return 1
	}},
	"assignment": {1, func(c chan int) (stepped int) {
		stepped = <-c
		return
	}},
	"comma ok": {3, func(c chan int) int {
		v, ok := <-c
		var _, open = (<-closed())
		if !ok || open {
			return 0
		}
		return v
	}},
	"closed buffer": {2, func(chan int) int {
		c := holding()
		close(c)
		return <-c + 1
	}},
	"nested": {5, func(c chan int) int {
		outer, inner := make(chan chan int, 1), holding()
		outer <- inner
		<-outer <- <-c
		return <-inner
	}},
	"send of another type": {2, func(chan int) int {
		c := make(chan any, 1)
		(chan<- any)(c) <- 1
		return (<-c).(int)
	}},
	"send in a loop's header": {2, func(chan int) int {
		c := holding()
		for c <- 1; ; {
			return <-c
		}
	}},
	"deferred close": {1, func(c chan int) int {
		defer close(c)
		return 1
	}},
	"hidden builtin": {0, func(c chan int) int {
		close := func(chan int) int { return 1 }
		return close(c)
	}},
	"select of one": {1, func(c chan int) int {
		select {
		case v := <-c:
			return v
		}
	}},
	"select of three": {1, func(c chan int) (v int) {
		var ok bool
	leave:
		select {
		case <-holding():
		case v, ok = (<-c):
			if ok {
				break leave
			}
			v = 0
		case <-(chan string)(nil):
		}
		return v
	}},
	"select on a closed channel": {2, func(chan int) int {
		select {
		case _, open := <-closed():
			if open {
				return 0
			}
		case <-holding():
			return 0
		}
		return 1
	}},
	"select in an operand": {2, func(c chan int) int {
		empty := func() chan int {
			select {
			case <-holding():
			default:
			}
			return holding()
		}
		select {
		case v := <-c:
			return v
		case <-empty():
			return 0
		}
	}},
	"default not taken": {1, func(c chan int) int {
		select {
		default:
			return 0
		case v := <-c:
			return v
		}
	}},
	"default taken": {1, func(chan int) int {
		select {
		case <-holding():
			return 0
		default:
			return 1
		}
	}},
	"default beside nil": {0, func(chan int) int {
		select {
		case <-(chan int)(nil):
			return 0
		default:
			return 1
		}
	}},
	"compare-and-swap that succeeds": {3, func(chan int) int {
		var n atomic.Int32
		if !n.CompareAndSwap(0, 1) {
			return 0
		}
		return int(n.Load())
	}},
	"compare-and-swap that fails": {2, func(chan int) int {
		var n atomic.Int32
		swap := n.CompareAndSwap
		swap(5, 6)
		return int(n.Add(1))
	}},
	"embedded mutex": {1, func(chan int) int {
		var guarded struct{ locks.Mutex }
		guarded.Lock()
		defer guarded.Unlock()
		return 1
	}},
}

func either(a, b chan int) int {
	select {
	case v := <-a:
		return v
	case v := <-b:
		return v
	}
}

func receive(c chan int) int { return <-c }

func send(c chan int, v int) { c <- v }

// start changes the function and its argument after the go statement, which must not matter.
func start(note func(...int) error) {
	v := 1
	go note(v, 2)
	note, v = nil, 0
}

// race gives 1 if the new goroutine runs before the statement after go.
func race() int {
	n := 0
	go func() { n = 1 }()
	return n
}

func here(c chan int) (file string, line int) {
	select {
	case <-c:
	case <-holding(
		1,
	):
	}
	_, file, line, _ = runtime.Caller(0) // here
	return file, line
}
