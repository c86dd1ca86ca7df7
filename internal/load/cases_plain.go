package load

import "time"

// Overload offers a pool more calls than it can serve, for long enough that its queue is as long as it will get.
type Overload struct {
	Size           int
	Keys, MaxTotal int     // if set, the calls are spread over the keys of a keyed pool
	Load           float64 // the rate of calls, as a multiple of the capacity
	Work           Work
	Dial, Deadline time.Duration
}

// Name implements Case.
func (Overload) Name() string { return "overload" }

// Plan implements Case.
func (c Overload) Plan() Plan {
	settings := Settings{Size: c.Size}
	if c.Keys > 0 {
		settings = keyedSettings(c.Keys, c.Size, c.MaxTotal)
	}
	capacity := capacityOf(settings.Slots(), c.Work)

	return Plan{
		Settings: settings,
		Servers:  Servers{Dial: c.Dial},
		Streams: withAFewImpatient(Stream{
			Rate: c.Load * capacity, Hosts: soundHosts(max(c.Keys, 1)), Work: c.Work, Deadline: c.Deadline,
		}),
		Warmup:     c.Dial + timeToFill(c.Load, c.Deadline),
		Window:     windowFor(capacity, c.Deadline),
		OfCapacity: true,
		Floor:      Floor{Share: 0.95},
	}
}

// withAFewImpatient gives one call in a hundred half the deadline. If all were alike, none would ever expire
// in the queue on a simulated clock. Some do on a real one, and a sync.Cond pool gains by it: waking
// its waiters upsets their order, so that not all are served at their last moment.
func withAFewImpatient(s Stream) []Stream {
	impatient := s
	impatient.Rate = s.Rate / 100
	impatient.Deadline = s.Deadline / 2

	s.Rate -= impatient.Rate

	return []Stream{s, impatient}
}

// timeToFill is how long a queue takes to grow until calls expire in it, with two deadlines more to settle.
func timeToFill(load float64, deadline time.Duration) time.Duration {
	settle := 2 * deadline
	if load <= 1 {
		return settle
	}

	// In each second, the wait of a newcomer grows by load-1 seconds.
	return scale(deadline, 1/(load-1)) + settle
}

// Slowdown is an overload that comes at once, as a server that was keeping up gets slower.
type Slowdown struct {
	Size           int
	Load           float64 // before the change
	SlowBy         float64
	Work           Work
	Dial, Deadline time.Duration
}

// Name implements Case.
func (Slowdown) Name() string { return "slowdown" }

// Plan implements Case. The window opens at the change, so the time that a pool takes to adapt counts.
func (c Slowdown) Plan() Plan {
	capacity := capacityOf(c.Size, c.Work)
	change := c.Dial + 2*c.Deadline

	return Plan{
		Settings: Settings{Size: c.Size},
		Servers:  Servers{Dial: c.Dial, SlowFrom: change, SlowBy: c.SlowBy},
		Streams: withAFewImpatient(Stream{
			Rate: c.Load * capacity, Hosts: soundHosts(1), Work: c.Work, Deadline: c.Deadline,
		}),
		Warmup:     change,
		Window:     timeToFill(c.Load*c.SlowBy, c.Deadline) + 3*c.Deadline,
		OfCapacity: true,
	}
}

// Backlog is a burst of calls that can all be served, though the last only just. It catches a pool that gives up too soon.
type Backlog struct {
	Size, Calls    int
	Work           Work
	Dial, Deadline time.Duration
}

// Name implements Case.
func (Backlog) Name() string { return "backlog" }

// Plan implements Case.
func (c Backlog) Plan() Plan {
	return Plan{
		Settings: Settings{Size: c.Size},
		Servers:  Servers{Dial: c.Dial},
		Streams:  []Stream{{Calls: c.Calls, Hosts: soundHosts(1), Work: c.Work, Deadline: c.Deadline}},
		Window:   c.Deadline,
		Floor:    Floor{Share: 1},
	}
}

// QuickBesideSlow has calls of a millisecond share a pool with long loans, which hold every slot.
// It catches a pool that takes every call to be as slow as those.
type QuickBesideSlow struct {
	Size     int
	Queue    int // how many slow borrowers are waiting at any time
	Slow     Work
	Rate     float64 // of the quick calls
	Deadline time.Duration
	Shared   bool // the slow calls have that deadline too, and are judged with the quick ones
}

// Name implements Case.
func (QuickBesideSlow) Name() string { return "quick-beside-slow" }

// Plan implements Case.
func (c QuickBesideSlow) Plan() Plan {
	quick := Stream{Rate: c.Rate, Hosts: soundHosts(1), Work: Work{Mean: ms}, Deadline: c.Deadline}

	slow := Stream{
		Workers:    c.Size + c.Queue,
		Gap:        c.Slow.Mean / time.Duration(c.Size), // so that their loans end at even intervals
		Hosts:      soundHosts(1),
		Work:       c.Slow,
		Background: !c.Shared,
	}
	if c.Shared {
		slow.Deadline = c.Deadline
	}

	return Plan{
		Settings: Settings{Size: c.Size},
		Servers:  Servers{Dial: 20 * ms},
		Streams:  []Stream{quick, slow},
		Warmup:   2 * c.Slow.Mean,
		Window:   15 * c.Slow.Mean,
		Floor:    Floor{Share: 0.99},
	}
}

// SlowDial starts a pool whose dials take longer than any caller will wait.
type SlowDial struct {
	Size           int
	Rate           float64
	Work           Work
	Dial, Deadline time.Duration
}

// Name implements Case.
func (SlowDial) Name() string { return "slow-dial" }

// Plan implements Case.
func (c SlowDial) Plan() Plan {
	return Plan{
		Settings: Settings{Size: c.Size},
		Servers:  Servers{Dial: c.Dial},
		Streams:  []Stream{{Rate: c.Rate, Hosts: soundHosts(1), Work: c.Work, Deadline: c.Deadline}},
		Warmup:   c.Dial, // no pool has a connection before then
		Window:   windowFor(c.Rate, c.Dial),
		Floor:    Floor{Share: 0.99, Dials: 2 * c.Size},
	}
}

// Outage takes the server down under a steady load, and brings it back.
type Outage struct {
	Size        int
	Rate        float64
	Work        Work
	Dial, Lasts time.Duration
}

// Name implements Case.
func (Outage) Name() string { return "outage" }

// Plan implements Case. The window opens when the pool should have recovered.
func (c Outage) Plan() Plan {
	const (
		begins   = 200 * ms
		recovery = 1100 * ms
	)
	outage := Span{From: begins, Until: begins + c.Lasts}

	return Plan{
		Settings: Settings{Size: c.Size, MakeBackoff: time.Second},
		Servers:  Servers{Dial: c.Dial, Outage: outage},
		Streams:  []Stream{{Rate: c.Rate, Hosts: soundHosts(1), Work: c.Work, Deadline: 500 * ms}},
		Warmup:   outage.Until + recovery,
		Window:   500 * ms,
		Floor:    Floor{Share: 0.99, Dials: 60, Recovery: recovery},
	}
}

// SlowPing has an impatient call meet a connection whose test on borrow is slow, but passes.
// The caller should leave on time, and the connection be kept for the next.
type SlowPing struct {
	Ping, Deadline time.Duration
}

// Name implements Case.
func (SlowPing) Name() string { return "slow-ping" }

// Plan implements Case.
func (c SlowPing) Plan() Plan {
	const apart = 3 * time.Second // so that a pool that tests only after a pause does so too

	first := Stream{Calls: 1, Hosts: soundHosts(1), Work: Work{Mean: ms}}

	impatient := first
	impatient.From = apart
	impatient.Deadline = c.Deadline

	next := first
	next.From = 2 * apart

	return Plan{
		Settings: Settings{Size: 8, TestOnBorrow: true, HookTimeout: time.Second},
		Servers:  Servers{Dial: 20 * ms, Ping: c.Ping},
		Streams:  []Stream{first, impatient, next},
		Warmup:   next.From,
		Window:   apart,
		Floor:    Floor{Share: 1, Dials: 1, Impatient: 1},
	}
}
