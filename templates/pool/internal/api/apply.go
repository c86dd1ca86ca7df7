//go:build go1.22

package api

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Apply sets the fields that settings names, all or none, and leaves the rest. It takes a table from a JSON, YAML
// or TOML decoder, or strings from flags and the environment. A name is a field's or commons-pool's, in any letter
// case, with "_", "-" and "." ignored. A duration needs a unit, as in "2s", unless it is zero or negative or its
// name ends in "Millis". A nil value leaves its field alone.
func (c *ThingPoolConfig) Apply(settings map[string]any) error {
	return ApplySettings(c, settings, nil)
}

// ApplySettings is Apply, for c's fields and for more, which may change even if it fails.
func ApplySettings(c *ThingPoolConfig, settings, more map[string]any) error {
	n := *c
	fields := map[string]any{
		"maxactive": &n.MaxActive, "maxidle": &n.MaxIdle, "minidle": &n.MinIdle, "maxwait": &n.MaxWait, "lifo": &n.LIFO,
		"whenexhausted": &n.WhenExhausted, "whenexhaustedaction": &n.WhenExhausted, "maxwaiters": &n.MaxWaiters,
		"testonborrow": &n.TestOnBorrow, "testonreturn": &n.TestOnReturn, "testoncreate": &n.TestOnCreate,
		"testwhileidle": &n.TestWhileIdle, "testafteridle": &n.TestAfterIdle, "leakafter": &n.LeakAfter,
		"timebetweenevictionruns": &n.TimeBetweenEvictionRuns, "numtestsperevictionrun": &n.NumTestsPerEvictionRun,
		"minevictableidletime": &n.MinEvictableIdleTime, "softminevictableidletime": &n.SoftMinEvictableIdleTime,
		"maxidletime": &n.MaxIdleTime, "maxlifetime": &n.MaxLifetime, "maxlifetimejitter": &n.MaxLifetimeJitter,
		"backgroundmakes": &n.BackgroundMakes, "backgrounddestroys": &n.BackgroundDestroys,
		"maketimeout": &n.MakeTimeout, "hooktimeout": &n.HookTimeout,
	}
	names := make([]string, 0, len(settings))
	for name := range settings {
		names = append(names, name)
	}
	slices.Sort(names)

	var errs []error
	separators, namedAs := strings.NewReplacer("_", "", "-", "", ".", ""), map[any]string{}
	for _, name := range names {
		key, millis := strings.CutSuffix(strings.ToLower(separators.Replace(name)), "millis")
		field, value := cmp.Or(fields[key], more[key]), settings[name]
		if _, isDuration := field.(*time.Duration); field == nil || millis && !isDuration {
			errs = append(errs, fmt.Errorf("ThingPool: there is no setting %q", name))
			continue
		}
		if first, twice := namedAs[field]; twice {
			errs = append(errs, fmt.Errorf("ThingPool: %q and %q are the same setting; give only one", first, name))
		}
		namedAs[field] = name
		if ok, want := parseSetting(field, value, millis); !ok {
			errs = append(errs, fmt.Errorf("ThingPool: %s is %q; want %s", name, fmt.Sprint(value), want))
		}
	}
	if errs == nil {
		*c = n
	}
	return errors.Join(errs...)
}

// parseSetting stores value in field, if it fits. Decoders differ in their types, but agree on how a value prints.
func parseSetting(field, value any, millis bool) (ok bool, want string) {
	if value == nil {
		return true, ""
	}
	text := strings.TrimSpace(fmt.Sprint(value))
	_, isText := value.(string) // as text, 1.000 may mean a thousand
	if f, err := strconv.ParseFloat(text, 64); err == nil && !isText && math.Abs(f) < 1<<53 {
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	number, err := strconv.ParseInt(text, 10, 64)
	whole := err == nil
	switch field := field.(type) {
	case *int:
		*field, err = strconv.Atoi(text)
		return err == nil, "a whole number that fits in an int"
	case *bool:
		text = strings.ToLower(text)
		*field = slices.Contains([]string{"true", "yes", "on", "1"}, text)
		return *field || slices.Contains([]string{"false", "no", "off", "0"}, text), "true or false"
	case *ThingPoolAction:
		if whole && number == int64(ThingPoolAction(number)) {
			text = ThingPoolAction(number).String()
		}
		return field.UnmarshalText([]byte(text)) == nil, "fail, block or grow"
	case *time.Duration:
		want = `a duration with a unit (ns, us, ms, s, m or h), such as "500ms" or "2s"`
		if whole && number <= 0 {
			text += "ns"
		} else if whole && millis {
			text, want = text+"ms", "less than 292 years, or -1"
		}
		*field, err = time.ParseDuration(text)
	}
	return err == nil, want
}
