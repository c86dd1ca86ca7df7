//go:build rivals && !earlier

package rivals

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/bench/workload"
)

// additions turns each one on, with a hook that does nothing or a limit that is never reached.
var additions = map[string]func(*settings){
	"Activate":           func(s *settings) { s.Activate = pass },
	"TestOnBorrow":       func(s *settings) { s.TestOnBorrow, s.Validate = true, pass },
	"TestOnCreate":       func(s *settings) { s.TestOnCreate, s.Validate = true, pass },
	"TestAfterIdle":      func(s *settings) { s.TestAfterIdle, s.Validate = time.Hour, pass },
	"MaxLifetime":        func(s *settings) { s.MaxLifetime = time.Hour },
	"MaxLifetimeJitter":  func(s *settings) { s.MaxLifetime, s.MaxLifetimeJitter = time.Hour, time.Minute },
	"MaxWaiters":         func(s *settings) { s.MaxWaiters = math.MaxInt32 },
	"BackgroundMakes":    func(s *settings) { s.BackgroundMakes = 1 },
	"BackgroundDestroys": func(s *settings) { s.BackgroundDestroys, s.Destroy = 1, pass },
	"MaxIdleTime":        func(s *settings) { s.MaxIdleTime = time.Hour },
	"MakeTimeout":        func(s *settings) { s.MakeTimeout = time.Hour },
	"HookTimeout":        func(s *settings) { s.HookTimeout = time.Hour },
	"LeakAfter":          func(s *settings) { s.LeakAfter, s.OnLeak = time.Hour, func(MessagePoolLeak) {} },
}

func init() {
	for name, turnOn := range additions {
		rivals[name] = openGenerated(turnOn)
	}
}

func TestEachAdditionSetsItsField(t *testing.T) {
	assert.ElementsMatch(t, workload.Additions, slices.Collect(maps.Keys(additions)))
	for name, turnOn := range additions {
		var s settings
		turnOn(&s)
		assert.False(t, reflect.ValueOf(s).FieldByName(name).IsZero(), name)
	}
}
