package loops

import (
	"iter"

	"example.com/app/pools"
)

func unbounded(items []string) {
	for range items {
		l, err := conns.Borrow(ctx)
		if err != nil {
			return
		}
		defer l.Return() // want `^this runs only when the function returns, so the loop holds an object for each turn, and the borrow at line 11 hangs or fails once the pool is exhausted$`
	}
}

func ninthTurn() {
	for i := 0; i <= 8; i++ {
		l, _ := conns.Borrow(ctx)
		defer func() { l.Return() }() // want `hangs`
	}
}

func nested() {
	for range 3 {
		for range 3 {
			l, _ := conns.Borrow(ctx)
			defer l.Return() // want `hangs`
		}
	}
}

func throughWrappers(host string) {
	for maybe() {
		l, _ := pools.AcquireFrom(ctx, host)
		defer pools.Release(l, nil) // want `hangs`
		s, _ := pools.OpenReader(ctx)
		defer s.Close() // want `hangs`
	}
}

func overAnIterator(all iter.Seq[int]) {
	for range all {
		l, _ := conns.Borrow(ctx)
		defer l.Return() // want `hangs`
	}
}

func smallBounds(pair [2]int) {
	for range 8 {
		l, _ := messages.Borrow(ctx)
		defer l.Return()
	}
	for attempt := 1; attempt <= 3 && maybe(); attempt++ {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
	for range pair {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
	sides := []string{"left", "right"}
	for range sides {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
}

func neverWaits() {
	for maybe() {
		defer conns.Get().Return()
	}
}

func slotsOfItsOwn(hosts []string, all []*pools.ConnPool) {
	for _, host := range hosts {
		l, _ := pools.AcquireFrom(ctx, host)
		defer l.Return()
	}
	for i := range all {
		pool := all[i]
		l, _ := pool.Borrow(ctx)
		defer l.Return()
	}
}

func endedBeforeTheNextTurn() {
	for {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
		if l.Value().Ping() == nil {
			return
		}
		_ = l.Invalidate()
	}
}

func inAFunctionOfItsOwn() {
	for maybe() {
		func() {
			l, _ := conns.Borrow(ctx)
			defer l.Return()
		}()
	}
}

var pauses = []int{1, 2, 4}

func retries() {
	for range pauses {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
	for attempt := 0; ; attempt++ {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
		if maybe() || attempt >= 2 {
			return
		}
	}
}

func keyOfAnOuterLoop(hosts []string) {
	for _, host := range hosts {
		for range 2 {
			l, _ := pools.AcquireFrom(ctx, host)
			defer l.Return()
		}
		for maybe() {
			l, _ := pools.AcquireFrom(ctx, host)
			defer l.Return() // want `hangs`
		}
	}
}

var byHost map[string]*pools.ConnPool

func borrowFrom(host string) (pools.ConnPoolLease, error) { return byHost[host].Borrow(ctx) }

func poolOfAWrappersChoice(hosts []string) {
	for _, host := range hosts {
		l, _ := borrowFrom(host)
		defer l.Return()
	}
}

func triesAndThenWaits() {
	for maybe() {
		l, _ := pools.AcquirePatiently(ctx)
		defer l.Return() // want `hangs`
	}
}

func limitedBeforehand(items []string) {
	for range min(len(items), 4) {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
	if len(items) > 4 {
		return
	}
	for range items {
		l, _ := conns.Borrow(ctx)
		defer l.Return()
	}
}
