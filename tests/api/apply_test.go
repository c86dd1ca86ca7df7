package api

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/thing"
)

// The tests with real decoders are in examples/settings.

// applied gives the defaults after Apply, which must succeed.
func applied(t *testing.T, settings map[string]any) thing.ThingPoolConfig {
	t.Helper()
	c := thing.DefaultThingPoolConfig()
	require.NoError(t, c.Apply(settings))
	return c
}

func TestApplySetsEachFieldAndNoOther(t *testing.T) {
	for field := range reflect.TypeFor[thing.ThingPoolConfig]().Fields() {
		want := thing.DefaultThingPoolConfig()
		value := reflect.ValueOf(&want).Elem().FieldByIndex(field.Index)
		if value.Kind() == reflect.Bool {
			value.SetBool(!value.Bool())
		} else {
			value.SetInt(2)
		}
		assert.Equal(t, want, applied(t, map[string]any{field.Name: value.Interface()}), field.Name)
	}
}

func TestApplyReadsANameInAnySpelling(t *testing.T) {
	for _, name := range []string{"maxActive", "MaxActive", "MAX_ACTIVE", "max-active", "max.active", "maxactive"} {
		assert.Equal(t, 50, applied(t, map[string]any{name: 50}).MaxActive, name)
	}
}

func TestApplyReadsAWholeNumberOfAnyType(t *testing.T) {
	type count uint16
	for want, values := range map[int][]any{
		50:          {50, int8(50), int64(50), uint64(50), count(50), float32(50), 50.0, json.Number("50"), json.Number("5e1"), json.Number("50.0"), "50", " +50\r\n", "050"},
		-1:          {-1, -1.0, json.Number("-1"), "-1"},
		0:           {0, 0.0, "0"},
		1e9:         {1e9, float32(1e9)},
		math.MaxInt: {math.MaxInt, json.Number(strconv.Itoa(math.MaxInt)), strconv.Itoa(math.MaxInt)},
	} {
		for _, value := range values {
			assert.Equal(t, want, applied(t, map[string]any{"maxActive": value}).MaxActive, "%#v", value)
		}
	}
}

func TestApplyReadsAFlagAsABoolOrAWord(t *testing.T) {
	for _, value := range []any{true, "true", " TRUE ", "yes", "On", "1", 1} {
		assert.True(t, applied(t, map[string]any{"testOnReturn": value}).TestOnReturn, "%#v", value)
	}
	for _, value := range []any{false, "false", "False", "no", "OFF", "0", 0} {
		assert.False(t, applied(t, map[string]any{"lifo": value}).LIFO, "%#v", value)
	}
}

func TestApplyReadsAnActionAsItsTextOrItsNumber(t *testing.T) {
	for _, name := range []string{"whenExhausted", "whenExhaustedAction"} {
		for _, value := range []any{"grow", " GROW ", 2, 2.0, "2", byte(2), thing.ThingPoolGrow} {
			assert.Equal(t, thing.ThingPoolGrow, applied(t, map[string]any{name: value}).WhenExhausted, "%#v", value)
		}
		assert.Equal(t, thing.ThingPoolFail, applied(t, map[string]any{name: 0}).WhenExhausted)
	}
}

func TestApplyReadsADurationWhoseUnitIsKnownOrDoesNotMatter(t *testing.T) {
	for want, values := range map[time.Duration][]any{
		1500 * time.Millisecond: {"1.5s", " 1500ms ", "1s500ms", 1500 * time.Millisecond},
		0:                       {0, 0.0, "0", "0s", time.Duration(0)},
		-1:                      {-1, -1.0, json.Number("-1"), "-1", time.Duration(-1)},
		math.MaxInt64:           {time.Duration(math.MaxInt64)},
	} {
		for _, name := range []string{"minEvictableIdleTime", "minEvictableIdleTimeMillis"} {
			for _, value := range values {
				assert.Equal(t, want, applied(t, map[string]any{name: value}).MinEvictableIdleTime, "%s: %#v", name, value)
			}
		}
	}
	for _, value := range []any{3600000, 3.6e6, json.Number("3600000"), "3600000"} {
		assert.Equal(t, time.Hour, applied(t, map[string]any{"MAX_WAIT_MILLIS": value}).MaxWait, "%#v", value)
	}
}

func TestApplyRefusesABadValueAndSaysWhatItWants(t *testing.T) {
	for _, bad := range []struct {
		name, want string
		values     []any
	}{
		{"maxActive", "a whole number", []any{1.5, "1.000", "1,000", "", "many", true, time.Second, uint64(math.MaxUint64), 1e30, math.NaN(), math.Inf(1), []any{1}, map[string]any{}}},
		{"lifo", "true or false", []any{"", "maybe", 2}},
		{"whenExhausted", "fail, block or grow", []any{"wait", 3, -1, int64(1) << 32, true}},
		{"maxWait", "a duration with a unit", []any{5000, 5000.0, "5000", 0.5, "2 s", "1d", "", true}},
		{"maxWaitMillis", "less than 292 years", []any{int64(math.MaxInt64), "99999999999999999999"}},
		{"maxWaitMillis", "a whole number of milliseconds", []any{"3,000", "3000L", 0.5, "", "plenty", true}},
		{"maxWaitDuration", "a duration with a unit", []any{3000, "3000"}},
		{"maxWait", "an ISO 8601 duration", []any{"P1M", "P1Y", "P1W", "P1H", "PT1", "PT1D", "P1DT", "PT1S1M", "PT1E3S", "PT1HS", "PT1.2.3S", "--PT1S", "PT1S x"}},
		{"maxWait", "less than 292 years", []any{"PT2562047788015H12M55.807S", "P106752D", "P106751DT24H", "P-106751DT-24H"}},
		{"blockWhenExhausted", "true or false", []any{"block", 2, ""}},
	} {
		for _, value := range bad.values {
			c := thing.DefaultThingPoolConfig()
			err := c.Apply(map[string]any{bad.name: value})
			assert.ErrorContains(t, err, bad.name+" is ", "%#v", value)
			assert.ErrorContains(t, err, "want "+bad.want, "%#v", value)
		}
	}
}

func TestApplyNamesEveryFaultAndChangesNothing(t *testing.T) {
	c := thing.DefaultThingPoolConfig()
	err := c.Apply(map[string]any{
		"maxActive": 50, "max_idle": 1, "maxIdle": 1, "maxWait": 5000, "minIdleMillis": 1, "password": "secret", "typo": nil,
		"leakAfter": "1s", "leakAfterMillis": 1000,
	})
	require.Error(t, err)
	var faults []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, fault, _ := strings.Cut(line, "Pool: ")
		faults = append(faults, fault)
	}
	assert.Equal(t, []string{
		`"leakAfter" and "leakAfterMillis" are the same setting; give only one`,
		`maxWait is "5000"; want a duration with a unit (ns, us, ms, s, m or h), such as "500ms" or "2s"`,
		`"maxIdle" and "max_idle" are the same setting; give only one`,
		`there is no setting "minIdleMillis"`,
		`there is no setting "password"`,
		`there is no setting "typo"`,
	}, faults)
	assert.Equal(t, thing.DefaultThingPoolConfig(), c)
}

func TestApplySaysWhatAnUnknownNameMayBe(t *testing.T) {
	for name, want := range map[string]string{
		"maxActve":             `there is no setting "maxActve"; did you mean "maxActive"?`,
		"MAX_IDEL":             `did you mean "maxIdle"?`,
		"maxWiatMillis":        `did you mean "maxWaitMillis"?`,
		"maxTotl":              `did you mean "maxTotal"?`,
		"testWhenIdle":         `did you mean "testWhileIdle"?`,
		"redis.pool.max-total": `did you mean "maxTotal"?`,
		"my.pool.of.connections.softMinEvictableIdleTime": `did you mean "softMinEvictableIdleTime"?`,
		"jmxEnabled":                   `"jmxEnabled" is for a feature that this pool lacks, so leave it out: it has no JMX`,
		"jmx_name_prefix":              "no JMX",
		"fairness":                     "always serves waiters in order",
		"evictionPolicyClassName":      "no custom eviction policy",
		"evictorShutdownTimeoutMillis": "no evictor thread",
		"removeAbandonedOnBorrow":      "never takes back an abandoned object",
		"maxTotalPerKey":               "a setting of a keyed pool",
		"perKey":                       "a setting of a keyed pool",
	} {
		c := thing.DefaultThingPoolConfig()
		err := c.Apply(map[string]any{name: "secret"})

		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestApplyLayersOneSourceOverAnother(t *testing.T) {
	c := applied(t, map[string]any{"maxActive": 50, "maxIdle": 50, "maxWait": "2s"})
	require.NoError(t, c.Apply(map[string]any{"MAX_IDLE": "10", "MAX_WAIT": nil}))
	require.NoError(t, c.Apply(nil))

	want := thing.DefaultThingPoolConfig()
	want.MaxActive, want.MaxIdle, want.MaxWait = 50, 10, 2*time.Second
	assert.Equal(t, want, c)
}
