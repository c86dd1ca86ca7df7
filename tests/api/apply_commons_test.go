package api

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Settings as commons-pool 2 writes them, and those of a keyed pool.

func TestApplyReadsTheSizeAndActionOfCommonsPool2(t *testing.T) {
	want := thing.DefaultThingPoolConfig()
	want.MaxActive, want.WhenExhausted = 50, thing.ThingPoolFail

	c := applied(t, map[string]any{"maxTotal": "50", "blockWhenExhausted": "false"})
	assert.Equal(t, want, c)

	require.NoError(t, c.Apply(map[string]any{"block-when-exhausted": true}))
	assert.Equal(t, thing.ThingPoolBlock, c.WhenExhausted)

	assert.ErrorContains(t, c.Apply(map[string]any{"maxTotal": 1, "maxActive": 2}), "the same setting")
	assert.ErrorContains(t, c.Apply(map[string]any{"blockWhenExhausted": true, "whenExhausted": "grow"}), "the same setting")
}

func TestApplyReadsEachOfCommonsPool2sNamesForADuration(t *testing.T) {
	for own, names := range map[string][]string{
		"maxWait":                  {"maxWaitDuration"},
		"timeBetweenEvictionRuns":  {"durationBetweenEvictionRuns"},
		"minEvictableIdleTime":     {"minEvictableIdle", "minEvictableIdleDuration", "minEvictableIdleTimeDuration"},
		"softMinEvictableIdleTime": {"softMinEvictableIdle", "softMinEvictableIdleDuration", "softMinEvictableIdleTimeDuration"},
	} {
		want := applied(t, map[string]any{own: "90s"})
		for _, name := range names {
			assert.Equal(t, want, applied(t, map[string]any{name: "PT1M30S"}), name)
			assert.Equal(t, want, applied(t, map[string]any{name: "90s"}), name)
		}
	}
}

func TestApplyReadsAnISODuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"PT1M30S":        90 * time.Second,
		"pt30m":          30 * time.Minute,
		"P2D":            48 * time.Hour,
		"+P1DT2H3M4.5S":  26*time.Hour + 3*time.Minute + 4500*time.Millisecond,
		"PT0,25S":        250 * time.Millisecond,
		"PT0.000000001S": time.Nanosecond,
		"PT0S":           0,
		"PT-0.001S":      -time.Millisecond,
		"-PT1S":          -time.Second,
		"PT1H-30M":       30 * time.Minute,
		"-PT-6H+3M":      6*time.Hour - 3*time.Minute,
		"P106751D":       106751 * 24 * time.Hour,
	} {
		assert.Equal(t, want, applied(t, map[string]any{"minEvictableIdleTime": text}).MinEvictableIdleTime, text)
	}
}

func TestAWaitOfZeroMeansWhatItsAuthorMeant(t *testing.T) {
	for name, tc := range map[string]struct {
		settings map[string]any
		waits    bool
	}{
		"version 2, in milliseconds": {map[string]any{"maxWaitMillis": "0"}, false},
		"version 2, with block":      {map[string]any{"maxWaitMillis": 0, "blockWhenExhausted": true}, false},
		"block named after the wait": {map[string]any{"maxWaitMillis": 0.0, "whenExhausted": "block"}, false},
		"version 2, by its name":     {map[string]any{"maxWaitDuration": "0s"}, false},
		"version 2, in ISO":          {map[string]any{"maxWait": "PT0S"}, false},
		"version 2, with no limit":   {map[string]any{"maxWaitMillis": -1}, true},
		"version 2, left out":        {map[string]any{"maxWaitMillis": nil}, true},
		"version 1":                  {map[string]any{"maxWait": 0}, true},
		"our own":                    {map[string]any{"maxWait": "0s"}, true},
		"another duration":           {map[string]any{"maxWait": 0, "minEvictableIdleTimeMillis": 0}, true},
	} {
		t.Run(name, func(t *testing.T) {
			config := applied(t, tc.settings)
			rig.Run(t, func(c *thing.ThingPoolConfig) { *c = config }, func(_ *testing.T, r *rig.Rig) {
				r.BorrowMany(config.MaxActive)

				borrower := r.Ask()

				if tc.waits {
					rig.Pass(rig.Year)
					borrower.WantBlocked()
				} else {
					borrower.WantError(thing.ErrThingPoolExhausted)
				}
			})
		})
	}

	grows := applied(t, map[string]any{"maxWaitMillis": 0, "whenExhausted": "grow"})
	assert.Equal(t, thing.ThingPoolGrow, grows.WhenExhausted)
}

func TestAWaitOfZeroLayersAsItWouldInOneTable(t *testing.T) {
	for name, tc := range map[string]struct {
		later  map[string]any
		action thing.ThingPoolAction
	}{
		"another setting": {map[string]any{"maxIdle": 1}, thing.ThingPoolFail},
		"block":           {map[string]any{"blockWhenExhausted": true}, thing.ThingPoolFail},
		"a wait":          {map[string]any{"maxWait": "2s"}, thing.ThingPoolBlock},
		"no limit":        {map[string]any{"maxWaitMillis": -1}, thing.ThingPoolBlock},
		"a wait and fail": {map[string]any{"maxWait": "2s", "whenExhausted": "fail"}, thing.ThingPoolFail},
	} {
		c := applied(t, map[string]any{"maxWaitMillis": 0})
		require.NoError(t, c.Apply(tc.later))
		assert.Equal(t, tc.action, c.WhenExhausted, name)
	}

	c := applied(t, map[string]any{"maxWaitMillis": 0, "blockWhenExhausted": false})
	require.NoError(t, c.Apply(map[string]any{"maxWait": "2s"}))
	assert.Equal(t, thing.ThingPoolFail, c.WhenExhausted, "a fail that was asked for stays")
}

func TestKeyedApplyReadsEachLayout(t *testing.T) {
	want := thing.DefaultKeyedThingPoolConfig()
	want.MaxTotal = 64
	want.PerKey.MaxActive, want.PerKey.MaxIdle, want.PerKey.MinIdle = 16, 12, 2

	for name, settings := range map[string]map[string]any{
		"flat":           {"maxTotal": 64, "maxActive": 16, "maxIdle": 12, "minIdle": 2, "perKey": nil},
		"commons-pool 2": {"maxTotal": 64, "maxTotalPerKey": 16, "max_idle_per_key": 12, "minIdlePerKey": 2},
		"nested":         {"maxTotal": 64, "perKey": map[string]any{"maxActive": 16, "maxIdle": 12, "minIdle": 2}},
		"nested, by any": {"maxTotal": 64, "per_key": map[any]any{"maxTotal": 16, "maxIdlePerKey": 12}, "minIdle": 2},
		"nested strings": {"maxTotal": 64, "perKey": map[string]string{"maxActive": "16", "maxIdle": "12", "minIdle": "2"}},
		"prefixed":       {"MAX_TOTAL": 64, "PER_KEY_MAX_ACTIVE": 16, "perKey.maxIdle": 12, "per-key.min-idle": 2},
	} {
		c := thing.DefaultKeyedThingPoolConfig()
		require.NoError(t, c.Apply(settings), name)
		assert.Equal(t, want, c, name)
	}
}

func TestKeyedApplyDoesNotWaitForZeroMilliseconds(t *testing.T) {
	for _, document := range []string{
		`{"maxWaitMillis": 0, "perKey": {"blockWhenExhausted": true}}`,
		`{"perKey": {"maxWaitMillis": 0}, "whenExhausted": "block"}`,
	} {
		var settings map[string]any
		require.NoError(t, json.Unmarshal([]byte(document), &settings))

		c := thing.DefaultKeyedThingPoolConfig()
		require.NoError(t, c.Apply(settings))
		assert.Equal(t, thing.ThingPoolFail, c.PerKey.WhenExhausted, document)
	}
}

func TestKeyedApplyNamesTheFaultAndChangesNothing(t *testing.T) {
	for want, settings := range map[string]map[string]any{
		`"maxIdlePerKey" and "perKey.maxIdle" are the same setting`:   {"maxIdlePerKey": 1, "perKey": map[string]any{"maxIdle": 2}},
		`perKey.maxIdle is "many"; want a whole number`:               {"perKey": map[string]any{"maxIdle": "many"}},
		`no setting "perKey.maxIdel"; did you mean "perKey.maxIdle"?`: {"perKey": map[string]any{"maxIdel": 2}},
		`did you mean "maxTotalPerKey"?`:                              {"maxTotalByKey": 1},
		`perKey has the type int; want a table`:                       {"perKey": 8},
	} {
		settings["maxTotal"] = 64
		c := thing.DefaultKeyedThingPoolConfig()

		assert.ErrorContains(t, c.Apply(settings), want)
		assert.Equal(t, thing.DefaultKeyedThingPoolConfig(), c)
	}
}
