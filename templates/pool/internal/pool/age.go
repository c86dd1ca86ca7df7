//go:build go1.22

package pool

import (
	"math/rand/v2"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// age returns how long before now an instant was. An object from before ages were kept is as old as the keeping.
func (s *settings) age(instant, now time.Duration) time.Duration {
	return now - minmax.Max(instant, s.agesFrom)
}

// fateByAge returns why o is too old to be lent or kept, or fateNone if it is not.
func (s *settings) fateByAge(o *Object, now time.Duration) objectFate {
	if s.MaxLifetime > 0 {
		if o.jitter == 0 {
			o.jitter = 1 - rand.Float32()
		}

		lifetime := s.MaxLifetime - time.Duration(float64(o.jitter)*float64(s.MaxLifetimeJitter))
		if s.age(o.madeAt, now) > lifetime {
			return fateExpired
		}
	}

	if s.MaxIdleTime > 0 && s.age(o.idleSince, now) > s.MaxIdleTime {
		return fateEvicted
	}

	return fateNone
}
