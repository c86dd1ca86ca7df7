package api

import (
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// collide has two goroutines borrow from p until their loans have alternated a few dozen times.
// They give up if the scheduler will not run them side by side.
func collide(p rig.Lender) {
	const enoughTurns = 50
	mostLoans := rig.ByRace(5000, 50_000)

	var latest, turns atomic.Int32
	var done sync.WaitGroup

	for borrower := range int32(2) {
		done.Go(func() {
			for loans := 0; loans < mostLoans && turns.Load() < enoughTurns; loans++ {
				p.Get().Return()
				if latest.Swap(borrower) != borrower {
					turns.Add(1)
				}
			}
		})
	}

	done.Wait()
}

func TestAFewCollisionsCostLittleMemoryOnManyProcessors(t *testing.T) {
	const count, allowedForEach = 100, 5 * kB

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))

	keyed := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	defer keyed.Close()

	for name, open := range map[string]func(key string) rig.Lender{
		"pools": func(string) rig.Lender { return thing.MustNewThingPool(thing.ThingPoolFactory{}) },
		"keys":  func(key string) rig.Lender { return rig.OneKey{KeyedThingPool: keyed, Key: key} },
	} {
		t.Run(name, func(t *testing.T) {
			before := liveHeap()

			lenders := make([]rig.Lender, count)
			for i := range lenders {
				lenders[i] = open(strconv.Itoa(i))
				collide(lenders[i])
			}

			runtime.GC() // only once, so that what a sync.Pool holds still counts
			assert.Less(t, (heapInUse()-before)/count, allowedForEach)
			runtime.KeepAlive(lenders)
		})
	}
}
