package load

import (
	"fmt"
	"reflect"
	"strings"
	"time"
)

// A Case is a situation that a pool must cope with. Each kind is a struct of its parameters.
type Case interface {
	// Name is that of the kind.
	Name() string
	Plan() Plan
}

const ms = time.Millisecond

// Cases gives the project's standard case of each kind that has a floor.
func Cases() []Case {
	return []Case{
		StandardOverload(),
		Backlog{Size: 4, Calls: 360, Work: Work{Mean: 10 * ms}, Dial: 20 * ms, Deadline: time.Second},
		QuickBesideSlow{Size: 8, Queue: 1, Slow: Work{Mean: 2 * time.Second}, Rate: 20, Deadline: time.Second},
		SlowDial{Size: 8, Rate: 100, Work: Work{Mean: 10 * ms}, Dial: 300 * ms, Deadline: 200 * ms},
		Outage{Size: 8, Rate: 2000, Work: Work{Mean: 1 * ms}, Dial: 20 * ms, Lasts: 4 * time.Second},
		SlowPing{Ping: 900 * ms, Deadline: 50 * ms},
		ManyKeys{Keys: 16, Size: 8, MaxTotal: 64, Rate: 4000, Work: Work{Mean: 2 * ms}, Dial: 30 * ms},
		BusyKeys{Keys: 4, Size: 8, MaxTotal: 16, Workers: 32, Work: Work{Mean: 2 * ms}, Dial: 30 * ms},
		Flood{MaxTotal: 16, Workers: 64, Work: Work{Mean: 10 * ms}, Dial: 30 * ms, Deadline: 500 * ms},
		DeadHosts{
			Dead: 10, Health: Silent, Sound: 10, MaxTotal: 64,
			Rate: 5, Dial: 30 * ms, Deadline: time.Second, Lasts: 10 * time.Second,
		},
		ComeAndGo{Keys: 10_000},
	}
}

// StandardOverload is the first of Cases.
func StandardOverload() Overload {
	return Overload{Size: 8, Load: 1.2, Work: Work{Mean: 10 * ms}, Dial: 20 * ms, Deadline: time.Second}
}

// Parameters lists those of a case that are set, as in "Ping=900ms Deadline=50ms".
func Parameters(c Case) string {
	var set []string
	for field, value := range reflect.ValueOf(c).Fields() {
		if !value.IsZero() {
			set = append(set, fmt.Sprintf("%s=%v", field.Name, value))
		}
	}

	return strings.Join(set, " ")
}

// windowFor is long enough that chance moves a share by about a point, and no longer, to keep runs quick.
func windowFor(rate float64, deadline time.Duration) time.Duration {
	const (
		calls     = 2000
		deadlines = 3
	)

	return max(timeFor(calls, rate), deadlines*deadline)
}

// capacityOf is how many queries a second the slots could serve.
func capacityOf(slots int, work Work) float64 { return float64(slots) / work.Mean.Seconds() }
