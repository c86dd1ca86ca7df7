package measure

import "fmt"

// Confidence is that of every interval, and FewestRounds is how many it takes.
const (
	Confidence   = 0.95
	FewestRounds = 6
)

const (
	// tie is the difference that is never a win, however steady it is: the layout
	// of code and memory moves a time that much from one build to the next.
	tie = 0.05

	// LevelMargin is the most by which two figures can differ and be level.
	LevelMargin = 0.1
)

// A Ratio is a median and its confidence interval.
type Ratio struct {
	Center, Lo, Hi float64
	Rough          bool // there is no interval, so Lo and Hi are the least and the greatest
}

func (r Ratio) String() string {
	const leastInHundredths = 0.01
	if r.Center > 0 && r.Center < leastInHundredths {
		return fmt.Sprintf("%.2g× (%.2g–%.2g)", r.Center, r.Lo, r.Hi)
	}

	return fmt.Sprintf("%.2f× (%.2f–%.2f)", r.Center, r.Lo, r.Hi)
}

// A Finding is what a ratio's interval shows of it, beside 1.
type Finding int

// The findings.
const (
	Inconclusive Finding = iota
	Below
	Level
	Above
)

// Finding is Inconclusive unless the whole interval agrees on another.
func (r Ratio) Finding() Finding {
	switch {
	case r.Rough:
		return Inconclusive
	case r.Lo > 1 && r.Center >= 1+tie:
		return Above
	case r.Hi < 1 && 1/r.Center >= 1+tie:
		return Below
	case max(r.Hi, 1/r.Lo) <= 1+LevelMargin:
		return Level
	}
	return Inconclusive
}
