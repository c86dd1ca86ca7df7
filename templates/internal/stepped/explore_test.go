package stepped

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// sums gives each result that two threads' increments can have.
func sums(t *testing.T, preemptions int, increment func(*Uint64, *Mutex)) map[uint64]bool {
	seen := map[uint64]bool{}
	Explore(t, preemptions, func(*testing.T) Trial {
		var n Uint64
		var mu Mutex
		body := func() { increment(&n, &mu) }
		return Trial{Threads: []func(){body, body}, Check: func() { seen[n.Load()] = true }}
	})
	return seen
}

func TestALostUpdateTakesOnePreemption(t *testing.T) {
	racy := func(n *Uint64, _ *Mutex) { n.Store(n.Load() + 1) }
	assert.Equal(t, map[uint64]bool{2: true}, sums(t, 0, racy))
	assert.Equal(t, map[uint64]bool{1: true, 2: true}, sums(t, 1, racy))
}

func TestTheMutexExcludes(t *testing.T) {
	assert.Equal(t, map[uint64]bool{2: true}, sums(t, 3, func(n *Uint64, mu *Mutex) {
		mu.Lock()
		defer mu.Unlock()
		n.Store(n.Load() + 1)
	}))
}

func TestEveryOrderIsTriedOnce(t *testing.T) {
	threeSteps := func() { Step(); Step() } // starting is one
	schedules := Explore(t, 6, func(*testing.T) Trial {
		return Trial{Threads: []func(){threeSteps, threeSteps}, Check: func() {}}
	})
	assert.Equal(t, 20, schedules, "6 choose 3")
}

func TestWholeLocksHideOnlyTheMidstOfACriticalSection(t *testing.T) {
	valuesSeen := func(wholeLocks bool) map[uint64]bool {
		seen := map[uint64]bool{}

		Explore(t, 2, func(*testing.T) Trial {
			var n Uint64
			var mu Mutex

			write := func() {
				mu.Lock()
				n.Store(1)
				n.Store(2)
				mu.Unlock()
				n.Store(3)
			}
			read := func() { seen[n.Load()] = true }

			return Trial{Threads: []func(){write, read}, Check: func() {}, WholeLocks: wholeLocks}
		})

		return seen
	}

	assert.Equal(t, map[uint64]bool{0: true, 1: true, 2: true, 3: true}, valuesSeen(false))
	assert.Equal(t, map[uint64]bool{0: true, 2: true, 3: true}, valuesSeen(true))
}
