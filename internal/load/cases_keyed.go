package load

import "time"

const (
	keyedMaxWait     = 2 * time.Second
	keyedMakeTimeout = 4 * time.Second
)

func keyedSettings(hosts, size, maxTotal int) Settings {
	return Settings{Size: size, Hosts: hosts, MaxTotal: maxTotal, MaxWait: keyedMaxWait, MakeTimeout: keyedMakeTimeout}
}

// ManyKeys spreads a light load over keys that could use more slots than there are.
// It catches a pool that spends its time moving slots between them.
type ManyKeys struct {
	Keys, Size, MaxTotal int
	Rate                 float64
	Work                 Work
	Dial                 time.Duration
}

// Name implements Case.
func (ManyKeys) Name() string { return "many-keys" }

// Plan implements Case.
func (c ManyKeys) Plan() Plan {
	return Plan{
		Settings: keyedSettings(c.Keys, c.Size, c.MaxTotal),
		Servers:  Servers{Dial: c.Dial},
		Streams:  []Stream{{Rate: c.Rate, Hosts: soundHosts(c.Keys), Work: c.Work}},
		Warmup:   keyedMaxWait, // no call can fail sooner
		Window:   2 * keyedMaxWait,
		Floor:    Floor{Share: 0.999, CallsPerDial: 20},
	}
}

// BusyKeys has more workers than slots, so that at each return some other key has a waiter.
type BusyKeys struct {
	Keys, Size, MaxTotal int
	Workers              int
	Pinned               bool // each worker keeps to one key
	Work                 Work
	Dial                 time.Duration
}

// Name implements Case.
func (BusyKeys) Name() string { return "busy-keys" }

// Plan implements Case.
func (c BusyKeys) Plan() Plan {
	settings := keyedSettings(c.Keys, c.Size, c.MaxTotal)
	capacity := capacityOf(settings.Slots(), c.Work)

	return Plan{
		Settings:   settings,
		Servers:    Servers{Dial: c.Dial},
		Streams:    []Stream{{Workers: c.Workers, Pinned: c.Pinned, Hosts: soundHosts(c.Keys), Work: c.Work}},
		Warmup:     10 * c.Dial,
		Window:     max(40*c.Dial, windowFor(capacity, 0)),
		OfCapacity: true,
		Floor:      Floor{Share: 0.5},
	}
}

// Flood has the workers of one key hold every slot. It judges the calls of two others:
// a quiet key that was there from the start, and one that comes late.
type Flood struct {
	MaxTotal, Workers int
	Work              Work
	Dial, Deadline    time.Duration // the flood has no deadline
}

// Name implements Case.
func (Flood) Name() string { return "flood" }

// Plan implements Case.
func (c Flood) Plan() Plan {
	const (
		hosts  = 3
		window = 6 * time.Second
	)

	flood := Stream{Workers: c.Workers, Hosts: soundHosts(1), Work: c.Work, Background: true}
	quiet := Stream{Rate: 10, Hosts: Hosts{Health: Sound, First: 1, Count: 1}, Work: c.Work, Deadline: c.Deadline}

	late := quiet
	late.Hosts.First = 2
	late.From = window / 3

	return Plan{
		Settings: keyedSettings(hosts, c.MaxTotal, c.MaxTotal),
		Servers:  Servers{Dial: c.Dial},
		Streams:  []Stream{flood, quiet, late},
		Window:   window,
		Floor:    Floor{Share: 0.99},
	}
}

// DeadHosts judges the calls to sound hosts, while dials to dead ones compete for the slots.
type DeadHosts struct {
	Dead           int
	Health         Health // of the dead
	Sound          int
	MaxTotal       int
	Rate           float64 // for each host
	Dial, Deadline time.Duration
	Shared         bool // calls to dead hosts have the deadline too
	Lasts          time.Duration
}

// Name implements Case.
func (DeadHosts) Name() string { return "dead-hosts" }

// Plan implements Case.
func (c DeadHosts) Plan() Plan {
	const size = 8

	callsTo := func(hosts Hosts) Stream {
		return Stream{Rate: c.Rate * float64(hosts.Count), Hosts: hosts, Work: Work{Mean: 2 * ms}}
	}

	sound := callsTo(soundHosts(c.Sound))
	sound.Deadline = c.Deadline

	dead := callsTo(Hosts{Health: c.Health, Count: c.Dead})
	dead.Background = true
	if c.Shared {
		dead.Deadline = c.Deadline
	}

	return Plan{
		Settings: keyedSettings(c.Dead+c.Sound, size, c.MaxTotal),
		Servers:  Servers{Dial: c.Dial},
		Streams:  []Stream{sound, dead},
		Window:   c.Lasts,
		Floor:    Floor{Share: 0.99},
	}
}

// ComeAndGo uses each host once, and counts the connections that are open two hours later.
type ComeAndGo struct {
	Keys int
}

// Name implements Case.
func (ComeAndGo) Name() string { return "come-and-go" }

// Plan implements Case.
func (c ComeAndGo) Plan() Plan {
	const gap = 10 * ms

	return Plan{
		Settings: Settings{Size: 8, Hosts: c.Keys}, // that size is the default
		Servers:  Servers{Dial: 30 * ms},
		Streams:  []Stream{{Calls: c.Keys, Gap: gap, Hosts: soundHosts(c.Keys), Work: Work{Mean: 2 * ms}}},
		Window:   time.Duration(c.Keys) * gap,
		Linger:   2 * time.Hour,
		Floor:    Floor{Share: 1, ClosesAll: true},
	}
}
