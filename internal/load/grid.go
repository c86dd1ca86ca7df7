package load

import (
	"slices"
	"time"
)

// Grid gives each kind of case over a range of its parameters, to look for regions where a pool does badly.
// Floors do not apply: some of these no pool could meet.
func Grid() []Case {
	return slices.Concat(
		overloads(), keyedOverloads(), slowdowns(), backlogs(), quickBesideSlows(), slowDials(), outages(),
		slowPings(), manyKeys(), busyKeys(), floods(), deadHosts(),
	)
}

// A grid is a set of cases of one kind.
type grid[C Case] []C

// vary replaces each case of g by a copy for each value.
func vary[C Case, V any](g *grid[C], set func(*C, V), values ...V) {
	var varied grid[C]
	for _, c := range *g {
		for _, value := range values {
			set(&c, value)
			varied = append(varied, c)
		}
	}

	*g = varied
}

func (g grid[C]) cases() []Case {
	cases := make([]Case, len(g))
	for i, c := range g {
		cases[i] = c
	}

	return cases
}

var spreads = []Spread{Constant, Exponential, Lognormal, Bimodal}

func overloads() []Case {
	g := grid[Overload]{{Work: Work{Mean: 10 * ms}}}
	vary(&g, func(c *Overload, v int) { c.Size = v }, 2, 16)
	vary(&g, func(c *Overload, v float64) { c.Load = v }, 0.9, 1.2, 3)
	vary(&g, func(c *Overload, v time.Duration) { c.Dial = v }, 2*ms, 20*ms, 200*ms)
	vary(&g, func(c *Overload, v time.Duration) { c.Deadline = v }, 30*ms, 100*ms, 400*ms)
	vary(&g, func(c *Overload, v Spread) { c.Work.Spread = v }, spreads...)

	return g.cases()
}

func keyedOverloads() []Case {
	g := grid[Overload]{{Size: 8, MaxTotal: 16, Work: Work{Mean: 10 * ms}}}
	vary(&g, func(c *Overload, v int) { c.Keys = v }, 4, 16, 64)
	vary(&g, func(c *Overload, v float64) { c.Load = v }, 0.7, 1.5)
	vary(&g, func(c *Overload, v time.Duration) { c.Dial = v }, 2*ms, 30*ms)
	vary(&g, func(c *Overload, v time.Duration) { c.Deadline = v }, 100*ms, 500*ms)
	vary(&g, func(c *Overload, v Spread) { c.Work.Spread = v }, Constant, Lognormal)

	return g.cases()
}

func slowdowns() []Case {
	g := grid[Slowdown]{{Size: 8, Load: 0.6, Work: Work{Mean: 10 * ms}}}
	vary(&g, func(c *Slowdown, v float64) { c.SlowBy = v }, 2, 5, 15)
	vary(&g, func(c *Slowdown, v time.Duration) { c.Dial = v }, 5*ms, 100*ms)
	vary(&g, func(c *Slowdown, v time.Duration) { c.Deadline = v }, 250*ms, time.Second)
	vary(&g, func(c *Slowdown, v Spread) { c.Work.Spread = v }, Constant, Lognormal)

	return g.cases()
}

func backlogs() []Case {
	// fill sets how much of the time that follows the dial the calls need, on average.
	fill := func(c *Backlog, part float64) {
		left := c.Deadline - c.Dial
		c.Calls = int(part * capacityOf(c.Size, c.Work) * left.Seconds())
	}

	g := grid[Backlog]{{Deadline: time.Second}}
	vary(&g, func(c *Backlog, v int) { c.Size = v }, 2, 16)
	vary(&g, func(c *Backlog, v time.Duration) { c.Work.Mean = v }, 10*ms, 100*ms)
	vary(&g, func(c *Backlog, v time.Duration) { c.Dial = v }, 20*ms, 300*ms)
	vary(&g, func(c *Backlog, v Spread) { c.Work.Spread = v }, spreads...)
	vary(&g, fill, 0.8, 0.95)

	return g.cases()
}

func quickBesideSlows() []Case {
	g := grid[QuickBesideSlow]{{Size: 8, Slow: Work{Mean: 2 * time.Second}}}
	vary(&g, func(c *QuickBesideSlow, v int) { c.Queue = v }, 1, 2, 3, 8)
	vary(&g, func(c *QuickBesideSlow, v float64) { c.Rate = v }, 2, 50)
	vary(&g, func(c *QuickBesideSlow, v Spread) { c.Slow.Spread = v }, Constant, Exponential)
	vary(&g, func(c *QuickBesideSlow, v time.Duration) { c.Deadline = v }, time.Second, 3*time.Second, 5*time.Second)
	vary(&g, func(c *QuickBesideSlow, v bool) { c.Shared = v }, false, true)

	slowNeverFits := func(c QuickBesideSlow) bool { return c.Shared && c.Deadline <= c.Slow.Mean }

	return slices.DeleteFunc(g, slowNeverFits).cases()
}

func slowDials() []Case {
	atLoad := func(c *SlowDial, load float64) { c.Rate = load * capacityOf(c.Size, c.Work) }

	g := grid[SlowDial]{{Work: Work{Mean: 10 * ms}}}
	vary(&g, func(c *SlowDial, v int) { c.Size = v }, 2, 16)
	vary(&g, atLoad, 0.125, 0.75)
	vary(&g, func(c *SlowDial, v time.Duration) { c.Dial = v }, 150*ms, time.Second)
	vary(&g, func(c *SlowDial, v time.Duration) { c.Deadline = v }, 50*ms, 200*ms)
	vary(&g, func(c *SlowDial, v Spread) { c.Work.Spread = v }, Constant, Lognormal)

	return g.cases()
}

func outages() []Case {
	g := grid[Outage]{{Work: Work{Mean: ms, Spread: Exponential}}}
	vary(&g, func(c *Outage, v int) { c.Size = v }, 2, 32)
	vary(&g, func(c *Outage, v float64) { c.Rate = v }, 20, 1000)
	vary(&g, func(c *Outage, v time.Duration) { c.Dial = v }, 2*ms, 100*ms)
	vary(&g, func(c *Outage, v time.Duration) { c.Lasts = v }, 100*ms, 4*time.Second)

	return g.cases()
}

func slowPings() []Case {
	g := grid[SlowPing]{{}}
	vary(&g, func(c *SlowPing, v time.Duration) { c.Ping = v }, 100*ms, 900*ms)
	vary(&g, func(c *SlowPing, v time.Duration) { c.Deadline = v }, 5*ms, 90*ms)

	return g.cases()
}

func manyKeys() []Case {
	atLoad := func(c *ManyKeys, load float64) { c.Rate = load * capacityOf(c.MaxTotal, c.Work) }

	g := grid[ManyKeys]{{Size: 8, MaxTotal: 16, Work: Work{Mean: 10 * ms}}}
	vary(&g, func(c *ManyKeys, v int) { c.Keys = v }, 4, 8, 16, 32, 256)
	vary(&g, atLoad, 0.125, 0.5)
	vary(&g, func(c *ManyKeys, v time.Duration) { c.Dial = v }, 5*ms, 30*ms, 300*ms)
	vary(&g, func(c *ManyKeys, v Spread) { c.Work.Spread = v }, Constant, Lognormal)

	return g.cases()
}

func busyKeys() []Case {
	g := grid[BusyKeys]{{Size: 8, MaxTotal: 16, Work: Work{Mean: 10 * ms, Spread: Exponential}}}
	vary(&g, func(c *BusyKeys, v int) { c.Keys = v }, 3, 8, 16, 64)
	vary(&g, func(c *BusyKeys, v int) { c.Workers = v }, 20, 128)
	vary(&g, func(c *BusyKeys, v bool) { c.Pinned = v }, false, true)
	vary(&g, func(c *BusyKeys, v time.Duration) { c.Dial = v }, 2*ms, 20*ms, 150*ms)

	return g.cases()
}

func floods() []Case {
	// queue sets how long the flood's own calls wait, as a multiple of the others' deadline.
	queue := func(c *Flood, deadlines float64) {
		waiting := deadlines * c.Deadline.Seconds() * capacityOf(c.MaxTotal, c.Work)
		c.Workers = c.MaxTotal + int(waiting)
	}

	g := grid[Flood]{{Work: Work{Mean: 20 * ms, Spread: Exponential}}}
	vary(&g, func(c *Flood, v int) { c.MaxTotal = v }, 4, 16)
	vary(&g, func(c *Flood, v time.Duration) { c.Dial = v }, 2*ms, 30*ms, 150*ms)
	vary(&g, func(c *Flood, v time.Duration) { c.Deadline = v }, 250*ms, 500*ms)
	vary(&g, queue, 0.25, 0.75, 2)

	return g.cases()
}

func deadHosts() []Case {
	g := grid[DeadHosts]{{Sound: 10, Dial: 30 * ms, Deadline: 500 * ms, Lasts: 10 * time.Second}}
	vary(&g, func(c *DeadHosts, v Health) { c.Health = v }, Silent, Refusing)
	vary(&g, func(c *DeadHosts, v int) { c.Dead = v }, 2, 10, 40)
	vary(&g, func(c *DeadHosts, v int) { c.MaxTotal = v }, 24, 64)
	vary(&g, func(c *DeadHosts, v float64) { c.Rate = v }, 1, 10)
	vary(&g, func(c *DeadHosts, v bool) { c.Shared = v }, false, true)

	return g.cases()
}
