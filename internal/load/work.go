package load

import (
	"math"
	"math/rand/v2"
	"time"
)

// Work is how long queries take.
type Work struct {
	Mean   time.Duration
	Spread Spread
}

// A Spread is how the lengths of queries vary about their mean.
type Spread string

// The spreads.
const (
	Constant    Spread = ""
	Exponential Spread = "exponential"
	Lognormal   Spread = "lognormal" // with a sigma of 1, so the 99th percentile is ten times the median
	Bimodal     Spread = "bimodal"   // one query in ten takes twenty times as long as the others
)

// String gives the work as in "10ms" or "10ms/lognormal".
func (w Work) String() string {
	if w.Spread == Constant {
		return w.Mean.String()
	}

	return w.Mean.String() + "/" + string(w.Spread)
}

// draw gives the length of one query.
func (w Work) draw(random *rand.Rand) time.Duration {
	return scale(w.Mean, w.Spread.draw(random))
}

// draw gives a factor whose mean is 1.
func (s Spread) draw(random *rand.Rand) float64 {
	switch s {
	case Constant:
		return 1

	case Exponential:
		return random.ExpFloat64()

	case Lognormal:
		const sigma = 1.0
		return math.Exp(sigma*random.NormFloat64() - sigma*sigma/2)

	case Bimodal:
		const (
			longShare  = 0.1
			longFactor = 20
			short      = 1 / (1 - longShare + longShare*longFactor)
		)
		if random.Float64() < longShare {
			return short * longFactor
		}
		return short

	default:
		panic("unknown spread " + s)
	}
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// timeFor is how long count calls take to arrive, at a rate for each second.
func timeFor(count, rate float64) time.Duration { return scale(time.Second, count/rate) }
