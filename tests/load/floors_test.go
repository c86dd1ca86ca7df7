package load

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/load"
)

func TestEachCaseMeetsItsFloor(t *testing.T) {
	for _, c := range load.Cases() {
		t.Run(c.Name(), func(t *testing.T) { meetsFloor(t, c.Plan(), asTheCaseSays) })
	}
}

func TestForConnectionsMeetsEachFloorWithNoOtherSetting(t *testing.T) {
	for _, c := range load.Cases() {
		// The preset's maintenance visits each key dozens of times, which is slow under the race detector.
		if _, hasThousandsOfKeys := c.(load.ComeAndGo); hasThousandsOfKeys {
			c = load.ComeAndGo{Keys: 500}
		}

		t.Run(c.Name(), func(t *testing.T) { meetsFloor(t, c.Plan(), forConnections) })
	}
}

func TestOtherSizesRatesAndSpreadsDoAsWell(t *testing.T) {
	for _, c := range variations {
		t.Run(c.Name()+" "+load.Parameters(c), func(t *testing.T) { meetsFloor(t, c.Plan(), asTheCaseSays) })
	}
}

func meetsFloor(t *testing.T, plan load.Plan, set setup) {
	t.Parallel()

	result := load.Simulate(t, plan, set.open)

	t.Logf("%+v", result)
	assert.Empty(t, plan.Misses(result))
}

const ms = time.Millisecond

func constant(mean time.Duration) load.Work { return load.Work{Mean: mean} }
func exponential(mean time.Duration) load.Work {
	return load.Work{Mean: mean, Spread: load.Exponential}
}
func lognormal(mean time.Duration) load.Work { return load.Work{Mean: mean, Spread: load.Lognormal} }
func bimodal(mean time.Duration) load.Work   { return load.Work{Mean: mean, Spread: load.Bimodal} }

// variations keep the engine from being tuned to the standard cases alone. Each has the floor of its kind.
var variations = []load.Case{
	load.Overload{Size: 1, Load: 1.5, Work: constant(10 * ms), Dial: 20 * ms, Deadline: time.Second},
	load.Overload{Size: 32, Load: 2, Work: constant(50 * ms), Dial: 5 * ms, Deadline: 500 * ms},
	load.Overload{Size: 4, Load: 3, Work: constant(10 * ms), Dial: 100 * ms, Deadline: 250 * ms},
	load.Overload{Size: 4, Load: 1.5, Work: exponential(10 * ms), Dial: 20 * ms, Deadline: 500 * ms},
	load.Overload{Size: 4, Load: 1.5, Work: lognormal(10 * ms), Dial: 20 * ms, Deadline: 500 * ms},
	load.Overload{Size: 4, Load: 1.5, Work: bimodal(10 * ms), Dial: 20 * ms, Deadline: 500 * ms},
	load.Overload{Size: 2, Keys: 4, MaxTotal: 8, Load: 1.5, Work: constant(10 * ms), Dial: 20 * ms, Deadline: 500 * ms},

	// A pool that serves in order, and fails nobody early, serves all of each of these.
	load.Backlog{Size: 1, Calls: 90, Work: constant(10 * ms), Dial: 20 * ms, Deadline: time.Second},
	load.Backlog{Size: 32, Calls: 576, Work: constant(100 * ms), Dial: 5 * ms, Deadline: 2300 * ms},
	load.Backlog{Size: 4, Calls: 320, Work: exponential(10 * ms), Dial: 20 * ms, Deadline: time.Second},
	load.Backlog{Size: 4, Calls: 320, Work: lognormal(10 * ms), Dial: 20 * ms, Deadline: time.Second},
	load.Backlog{Size: 4, Calls: 320, Work: bimodal(10 * ms), Dial: 20 * ms, Deadline: time.Second},
	load.QuickBesideSlow{Size: 8, Queue: 2, Slow: constant(2 * time.Second), Rate: 20, Deadline: time.Second},
	load.QuickBesideSlow{Size: 8, Queue: 2, Slow: constant(2 * time.Second), Rate: 2, Deadline: time.Second},
	load.QuickBesideSlow{Size: 32, Queue: 4, Slow: constant(2 * time.Second), Rate: 5, Deadline: time.Second},
	load.QuickBesideSlow{Size: 4, Queue: 1, Slow: constant(200 * ms), Rate: 200, Deadline: 250 * ms},

	load.SlowDial{Size: 2, Rate: 20, Work: constant(10 * ms), Dial: 2 * time.Second, Deadline: 100 * ms},
	load.SlowDial{Size: 32, Rate: 1000, Work: exponential(5 * ms), Dial: 300 * ms, Deadline: 200 * ms},

	load.Outage{Size: 1, Rate: 50, Work: constant(ms), Dial: 5 * ms, Lasts: 20 * time.Second},
	load.Outage{Size: 16, Rate: 500, Work: exponential(10 * ms), Dial: 50 * ms, Lasts: time.Second},

	load.SlowPing{Ping: 20 * ms, Deadline: 5 * ms},

	load.ManyKeys{Keys: 4, Size: 8, MaxTotal: 16, Rate: 1000, Work: exponential(2 * ms), Dial: 30 * ms},
	load.ManyKeys{Keys: 32, Size: 4, MaxTotal: 64, Rate: 1000, Work: lognormal(8 * ms), Dial: 100 * ms},

	load.BusyKeys{Keys: 2, Size: 8, MaxTotal: 8, Workers: 16, Work: exponential(5 * ms), Dial: 50 * ms},
	load.BusyKeys{Keys: 8, Size: 8, MaxTotal: 32, Workers: 96, Work: bimodal(10 * ms), Dial: 30 * ms},
	load.BusyKeys{Keys: 4, Size: 8, MaxTotal: 16, Workers: 32, Pinned: true, Work: constant(5 * ms), Dial: 30 * ms},

	load.Flood{MaxTotal: 4, Workers: 16, Work: exponential(10 * ms), Dial: 5 * ms, Deadline: 500 * ms},
	load.Flood{MaxTotal: 32, Workers: 64, Work: constant(50 * ms), Dial: 100 * ms, Deadline: 500 * ms},

	load.DeadHosts{
		Dead: 20, Health: load.Silent, Sound: 5, MaxTotal: 64,
		Rate: 2, Dial: 100 * ms, Lasts: time.Minute,
	},
	load.DeadHosts{
		Dead: 4, Health: load.Silent, Sound: 4, MaxTotal: 16,
		Rate: 10, Dial: 5 * ms, Deadline: 500 * ms, Shared: true, Lasts: 20 * time.Second,
	},
	load.DeadHosts{
		Dead: 10, Health: load.Refusing, Sound: 10, MaxTotal: 16,
		Rate: 10, Dial: 30 * ms, Deadline: time.Second, Lasts: 10 * time.Second,
	},
}
