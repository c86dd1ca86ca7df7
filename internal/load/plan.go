package load

import (
	"strconv"
	"strings"
	"time"
)

// A Plan is all that one run needs. It is plain data, so it can be sent to another process.
// Its instants count from the start of the run, when the pool is empty.
type Plan struct {
	Settings Settings
	Servers  Servers
	Streams  []Stream

	// Calls are judged if they begin in the Window that follows the Warmup.
	Warmup, Window time.Duration
	// OfCapacity judges the pool by the use that it makes of its slots, as more is asked than any pool could serve.
	OfCapacity bool
	// Linger is how long the pool is left alone after the last call, before its connections are counted.
	Linger time.Duration

	Floor Floor
}

// Ceiling is the share that a pool would get if it served all that is asked of it, or all that its slots allow.
func (p Plan) Ceiling() float64 {
	if !p.OfCapacity {
		return 1
	}

	var slotsWanted float64
	for _, s := range p.Streams {
		slotsWanted += float64(s.Workers) + s.Rate*s.Work.Mean.Seconds()
	}
	slotsWanted *= max(p.Servers.SlowBy, 1)

	return min(slotsWanted/float64(p.Settings.Slots()), 1)
}

// judged is the span in which calls count.
func (p Plan) judged() Span { return Span{From: p.Warmup, Until: p.Warmup + p.Window} }

// lastArrival is when the streams stop. They go on until the judged calls have ended, which
// would otherwise find the load easing off.
func (p Plan) lastArrival() time.Duration {
	if p.OfCapacity {
		return p.judged().Until
	}

	var longestDeadline time.Duration
	for _, s := range p.Streams {
		if !s.Background {
			longestDeadline = max(longestDeadline, s.Deadline)
		}
	}

	return p.judged().Until + longestDeadline
}

// A Span is a stretch of a run.
type Span struct{ From, Until time.Duration }

func (s Span) contains(instant time.Duration) bool { return s.From <= instant && instant < s.Until }

// overlap is how much of s lies within other.
func (s Span) overlap(other Span) time.Duration {
	return max(0, min(s.Until, other.Until)-max(s.From, other.From))
}

// Servers says how the sound hosts behave.
type Servers struct {
	Dial time.Duration
	Ping time.Duration // beyond a round trip

	// In an Outage dials are refused, and the connections from before it are lost.
	Outage Span

	// If SlowBy is set, queries take that many times as long from the instant SlowFrom.
	SlowFrom time.Duration
	SlowBy   float64
}

// A Stream is one source of calls. One of Rate, Workers and Calls is set.
type Stream struct {
	Rate    float64 // calls a second, which arrive at random whether or not earlier ones have ended
	Workers int     // goroutines, each of which calls again as soon as it is answered
	Calls   int     // this many calls in all, to each host in turn

	From time.Duration // when it starts
	Gap  time.Duration // between the starts of Workers or Calls

	Hosts  Hosts
	Pinned bool // a worker keeps to one host, and does not pick one for each call

	Work     Work
	Deadline time.Duration // for the borrow and the query together; zero is none

	// Background calls only make life hard for the others, and are not judged.
	Background bool
}

// Health is how a host answers a dial.
type Health string

// The kinds of host.
const (
	Sound    Health = "sound"
	Silent   Health = "silent"   // never answers
	Refusing Health = "refusing" // refuses after a round trip
)

// Hosts is a range of numbered hosts of the same health.
type Hosts struct {
	Health       Health
	First, Count int
}

// OnlyHost is the host of a pool without keys.
const OnlyHost = string(Sound) + "-0"

func soundHosts(count int) Hosts { return Hosts{Health: Sound, Count: count} }

// Name gives the name of the i'th of these hosts.
func (h Hosts) Name(i int) string { return string(h.Health) + "-" + strconv.Itoa(h.First+i) }

// HealthOf reads a host's health from its name.
func HealthOf(host string) Health {
	health, _, _ := strings.Cut(host, "-")
	return Health(health)
}
