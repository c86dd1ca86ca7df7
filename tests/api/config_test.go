package api

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestDefaultsAreThoseOfCommonsPool(t *testing.T) {
	want := thing.ThingPoolConfig{
		MaxActive: 8, MaxIdle: 8, WhenExhausted: thing.ThingPoolBlock, MaxWait: -1, LIFO: true,
		TimeBetweenEvictionRuns: -1, NumTestsPerEvictionRun: 3,
		MinEvictableIdleTime: 30 * time.Minute, SoftMinEvictableIdleTime: -1,
	}
	assert.Equal(t, want, thing.DefaultThingPoolConfig())
	assert.Equal(t, want, thing.MustNewThingPool(thing.ThingPoolFactory{}).Config())
}

func TestOptionsEditTheDefaultsInOrder(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{},
		func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWaiters = c.MaxActive+2, -1 },
		func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWaiters, c.MaxIdle = c.MaxActive*2, 0, 0 })
	want := thing.DefaultThingPoolConfig()
	want.MaxActive, want.MaxIdle = 20, 0
	assert.Equal(t, want, p.Config())
}

func TestNewMakesNoObject(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 4, time.Second }, func(_ *testing.T, r *rig.Rig) {
		r.WantCalls("")
		r.WantCounts(0, 0, 0)
	})
}

func TestZeroConfigFailsAtItsFirstBorrow(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { *c = thing.ThingPoolConfig{} }, func(_ *testing.T, r *rig.Rig) {
		r.Ask().WantError(thing.ErrThingPoolExhausted)
	})
}

func TestValueWithNoMeaningGetsAnErrorThatNamesItsField(t *testing.T) {
	for _, tc := range []struct {
		field string
		edit  func(*thing.ThingPoolConfig)
	}{
		{"WhenExhausted", func(c *thing.ThingPoolConfig) { c.WhenExhausted = -1 }},
		{"WhenExhausted", func(c *thing.ThingPoolConfig) { c.WhenExhausted = 3 }},
		{"TestAfterIdle", func(c *thing.ThingPoolConfig) { c.TestAfterIdle = -1 }},
		{"MaxLifetime", func(c *thing.ThingPoolConfig) { c.MaxLifetime = -1 }},
		{"MaxLifetimeJitter", func(c *thing.ThingPoolConfig) { c.MaxLifetimeJitter = -1 }},
		{"MaxLifetimeJitter", func(c *thing.ThingPoolConfig) { c.MaxLifetime, c.MaxLifetimeJitter = time.Hour, time.Hour+1 }},
		{"MaxWaiters", func(c *thing.ThingPoolConfig) { c.MaxWaiters = -1 }},
		{"BackgroundMakes", func(c *thing.ThingPoolConfig) { c.BackgroundMakes = -1 }},
		{"MakeTimeout", func(c *thing.ThingPoolConfig) { c.MakeTimeout = -1 }},
		{"HookTimeout", func(c *thing.ThingPoolConfig) { c.HookTimeout = -1 }},
		{"LeakAfter", func(c *thing.ThingPoolConfig) { c.LeakAfter = -1 }},
		{"BackgroundDestroys", func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = -1 }},
		{"MaxIdleTime", func(c *thing.ThingPoolConfig) { c.MaxIdleTime = -1 }},
	} {
		t.Run(tc.field, func(t *testing.T) {
			p, err := thing.NewThingPool(thing.ThingPoolFactory{}, tc.edit)
			assert.Nil(t, p)
			require.ErrorContains(t, err, tc.field+" ")
			assert.PanicsWithError(t, err.Error(), func() { thing.MustNewThingPool(thing.ThingPoolFactory{}, tc.edit) })
			assert.EqualError(t, thing.MustNewThingPool(thing.ThingPoolFactory{}).Reconfigure(tc.edit), err.Error())
		})
	}
}

func TestErrorNamesEveryBadField(t *testing.T) {
	_, err := thing.NewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.WhenExhausted, c.LeakAfter = 7, -1 })
	assert.ErrorContains(t, err, "WhenExhausted")
	assert.ErrorContains(t, err, "LeakAfter")
}

func TestNilOptionIsAnError(t *testing.T) {
	_, err := thing.NewThingPool(thing.ThingPoolFactory{}, nil)
	assert.ErrorContains(t, err, "nil")
}

func TestEveryValueOfTheThirteenSettingsIsAccepted(t *testing.T) {
	for _, n := range []int{math.MinInt, -1, 0, 1, math.MaxInt} {
		for _, d := range []time.Duration{math.MinInt64, -1, 0, time.Hour, math.MaxInt64} {
			rig.Run(t, func(c *thing.ThingPoolConfig) {
				c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun = n, n, n
				c.MaxWait, c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime, c.SoftMinEvictableIdleTime = d, d, d, d
			}, func(t *testing.T, r *rig.Rig) {
				rig.Pass(time.Minute)
				r.TrackedGet().Return()
				rig.Pass(time.Minute)
				require.NoError(t, r.Evict())
				assert.Equal(t, n != 0, r.NumIdle() == 1, "limits %d, times %v", n, d)
			})
		}
	}
}

func TestLongestTimesOfTheAdditionsNeverPass(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		rig.Pass(time.Minute)
		r.Set(func(c *thing.ThingPoolConfig) {
			const longest = math.MaxInt64
			c.MaxActive, c.MaxWait, c.MaxLifetime, c.TestAfterIdle, c.LeakAfter = 1, longest, longest, longest, longest
		})
		lease := r.MustBorrow()
		waiter := r.Ask()
		rig.Pass(rig.Year)
		lease.Return()
		waiter.WantObject(1)
		assert.Empty(t, r.CallsOf("validate"))
		assert.Empty(t, r.LeaksSoFar())
	})
}

func TestActionHasCommonsPoolsNumbersAndReadsAsText(t *testing.T) {
	for number, name := range []string{"fail", "block", "grow"} {
		action := []thing.ThingPoolAction{thing.ThingPoolFail, thing.ThingPoolBlock, thing.ThingPoolGrow}[number]
		assert.EqualValues(t, number, action)
		assert.Equal(t, name, action.String())
		text, err := action.MarshalText()
		require.NoError(t, err)
		assert.Equal(t, name, string(text))

		for _, spelling := range []string{name, strings.ToUpper(name), strings.ToUpper(name[:1]) + name[1:]} {
			read := thing.ThingPoolAction(9)
			require.NoError(t, read.UnmarshalText([]byte(spelling)))
			assert.Equal(t, action, read)
		}
	}
}

func TestUnknownActionIsNeitherReadNorWritten(t *testing.T) {
	for _, text := range []string{"", "wait", "1", "block "} {
		action := thing.ThingPoolGrow
		assert.ErrorContains(t, action.UnmarshalText([]byte(text)), fmt.Sprintf("%q", text))
		assert.Equal(t, thing.ThingPoolGrow, action)
	}
	_, err := thing.ThingPoolAction(3).MarshalText()
	assert.ErrorContains(t, err, "3")
	assert.Equal(t, "ThingPoolAction(-1)", thing.ThingPoolAction(-1).String())
}

func TestConfigTagsAreTheFieldNamesInCamelCase(t *testing.T) {
	fields := reflect.VisibleFields(reflect.TypeFor[thing.ThingPoolConfig]())
	require.GreaterOrEqual(t, len(fields), 24, "a released setting is gone")
	for _, field := range fields {
		want := strings.ToLower(field.Name[:1]) + field.Name[1:]
		if field.Name == "LIFO" {
			want = "lifo"
		}
		assert.Equal(t, want, field.Tag.Get("json"))
		assert.Equal(t, want, field.Tag.Get("yaml"))
	}
}

func TestConfigIsReadOverTheDefaultsAndWrittenBack(t *testing.T) {
	want := thing.DefaultThingPoolConfig()
	want.MaxActive, want.MaxIdle, want.WhenExhausted, want.MaxWait, want.LIFO = 50, 0, thing.ThingPoolGrow, 2*time.Second, false
	for name, format := range map[string]struct {
		text      string
		unmarshal func([]byte, any) error
		marshal   func(any) ([]byte, error)
	}{
		"json": {`{"maxActive":50, "maxIdle":0, "whenExhausted":"GROW", "maxWait":2000000000, "lifo":false}`, json.Unmarshal, json.Marshal},
		"yaml": {`{maxActive: 50, maxIdle: 0, whenExhausted: Grow, maxWait: 2s, lifo: false}`, yaml.Unmarshal, yaml.Marshal},
	} {
		t.Run(name, func(t *testing.T) {
			config := thing.DefaultThingPoolConfig()
			require.NoError(t, format.unmarshal([]byte(format.text), &config))
			assert.Equal(t, want, thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { *c = config }).Config())

			written, err := format.marshal(config)
			require.NoError(t, err)
			assert.Contains(t, string(written), "grow")
			var again thing.ThingPoolConfig
			require.NoError(t, format.unmarshal(written, &again))
			assert.Equal(t, want, again)
		})
	}
}

func TestJSONDurationIsNanosecondsAndYAMLDurationIsText(t *testing.T) {
	var config thing.ThingPoolConfig
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"maxWait":"2s"}`), &config), "maxWait")
	assert.Error(t, yaml.Unmarshal([]byte(`maxWait: 2000`), &config))
}
