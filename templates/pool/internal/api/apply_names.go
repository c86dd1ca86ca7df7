//go:build go1.22

package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A KnownName is a name that Apply reads. Several may stand for one field.
type KnownName struct {
	Text  string
	Field any // a *int, *bool, *time.Duration or *ThingPoolAction
	form  nameForm
}

// A nameForm is what a name says of its value, beyond the type of its field.
type nameForm int

const (
	formPlain        nameForm = iota
	formMillis                // a bare number is in milliseconds
	formJavaDuration          // one of commons-pool 2's names for a duration
	formBlockFlag             // true or false stands for ThingPoolBlock or ThingPoolFail
)

// NamesOf lists the names of c's fields.
func NamesOf(c *ThingPoolConfig) []KnownName {
	own := []KnownName{
		{Text: "maxActive", Field: &c.MaxActive},
		{Text: "maxIdle", Field: &c.MaxIdle},
		{Text: "minIdle", Field: &c.MinIdle},
		{Text: "whenExhausted", Field: &c.WhenExhausted},
		{Text: "maxWait", Field: &c.MaxWait},
		{Text: "lifo", Field: &c.LIFO},
		{Text: "testOnBorrow", Field: &c.TestOnBorrow},
		{Text: "testOnReturn", Field: &c.TestOnReturn},
		{Text: "testWhileIdle", Field: &c.TestWhileIdle},
		{Text: "timeBetweenEvictionRuns", Field: &c.TimeBetweenEvictionRuns},
		{Text: "numTestsPerEvictionRun", Field: &c.NumTestsPerEvictionRun},
		{Text: "minEvictableIdleTime", Field: &c.MinEvictableIdleTime},
		{Text: "softMinEvictableIdleTime", Field: &c.SoftMinEvictableIdleTime},
		{Text: "testOnCreate", Field: &c.TestOnCreate},
		{Text: "testAfterIdle", Field: &c.TestAfterIdle},
		{Text: "maxLifetime", Field: &c.MaxLifetime},
		{Text: "maxLifetimeJitter", Field: &c.MaxLifetimeJitter},
		{Text: "maxWaiters", Field: &c.MaxWaiters},
		{Text: "backgroundMakes", Field: &c.BackgroundMakes},
		{Text: "makeTimeout", Field: &c.MakeTimeout},
		{Text: "hookTimeout", Field: &c.HookTimeout},
		{Text: "leakAfter", Field: &c.LeakAfter},
		{Text: "backgroundDestroys", Field: &c.BackgroundDestroys},
		{Text: "maxIdleTime", Field: &c.MaxIdleTime},
		{Text: "makeBackoff", Field: &c.MakeBackoff},
		{Text: "trimAfter", Field: &c.TrimAfter},
	}

	var inMillis []KnownName
	for _, name := range own {
		if _, isDuration := name.Field.(*time.Duration); isDuration {
			inMillis = append(inMillis, KnownName{name.Text + "Millis", name.Field, formMillis})
		}
	}

	// commons-pool 2 has renamed its durations more than once, and prints them under yet other names.
	ofCommons := []KnownName{
		{"whenExhaustedAction", &c.WhenExhausted, formPlain},
		{"maxTotal", &c.MaxActive, formPlain},
		{"blockWhenExhausted", &c.WhenExhausted, formBlockFlag},
		{"maxWaitDuration", &c.MaxWait, formJavaDuration},
		{"durationBetweenEvictionRuns", &c.TimeBetweenEvictionRuns, formJavaDuration},
		{"minEvictableIdle", &c.MinEvictableIdleTime, formJavaDuration},
		{"minEvictableIdleDuration", &c.MinEvictableIdleTime, formJavaDuration},
		{"minEvictableIdleTimeDuration", &c.MinEvictableIdleTime, formJavaDuration},
		{"softMinEvictableIdle", &c.SoftMinEvictableIdleTime, formJavaDuration},
		{"softMinEvictableIdleDuration", &c.SoftMinEvictableIdleTime, formJavaDuration},
		{"softMinEvictableIdleTimeDuration", &c.SoftMinEvictableIdleTime, formJavaDuration},
	}

	return slices.Concat(own, inMillis, ofCommons)
}

// FoldName gives what all spellings of a name share.
func FoldName(name string) string {
	dropSeparator := func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return r
	}

	return strings.ToLower(strings.Map(dropSeparator, name))
}

// findName gives the first known name of which given is a spelling.
func findName(known []KnownName, given string) (name KnownName, found bool) {
	folded := FoldName(given)
	for _, name := range known {
		if FoldName(name.Text) == folded {
			return name, true
		}
	}

	return KnownName{}, false
}

// explainUnknown gives the error for a name that is not known. It never quotes the value, which may be a secret.
func explainUnknown(known []KnownName, given string) error {
	folded := FoldName(given)

	if reason := lackingFeature(folded); reason != "" {
		return fmt.Errorf("ThingPool: %q is for a feature that this pool lacks, so leave it out: %s", given, reason)
	}

	_, poolHasKeys := findName(known, "maxTotalPerKey")
	if !poolHasKeys && strings.Contains(folded, "perkey") {
		return fmt.Errorf("ThingPool: %q is a setting of a keyed pool, and this pool has no keys", given)
	}

	if nearest := nearestName(known, folded); nearest != "" {
		return fmt.Errorf("ThingPool: there is no setting %q; did you mean %q?", given, nearest)
	}

	return fmt.Errorf("ThingPool: there is no setting %q", given)
}

// lackingFeature says why a folded name of commons-pool 2 has no counterpart. It gives "" for any other name.
func lackingFeature(folded string) string {
	for _, feature := range []struct{ inName, reason string }{
		{"jmx", "it has no JMX, but has Stats, and exporters for Prometheus and OpenTelemetry"},
		{"fairness", "it has no unfair mode, and always serves waiters in order"},
		{"evictionpolicy", "it has no custom eviction policy, and evicts by idle time and age"},
		{"evictorshutdown", "it has no evictor thread, and the context passed to Shutdown limits the wait"},
		{"abandoned", "it never takes back an abandoned object, but leakAfter reports one"},
		{"usagetracking", "it tracks no use of an object, but leakAfter reports where a long loan began"},
		{"requirefullstacktrace", "it has no short stack traces"},
		{"swallowedexception", "it has no listener class, and tells the factory's OnError"},
		{"statistics", "it has no switch for statistics, and always keeps Stats"},
	} {
		if strings.Contains(folded, feature.inName) {
			return feature.reason
		}
	}

	return ""
}

// nearestName gives the known name that a folded one is most likely meant for, or "" if none is close.
func nearestName(known []KnownName, folded string) string {
	nearest := ""
	mostEdits := len(folded) / 3 // beyond that, it is another word

	for _, name := range known {
		if edits := editDistance(folded, FoldName(name.Text)); edits <= mostEdits {
			nearest, mostEdits = name.Text, edits-1
		}
	}
	if nearest != "" {
		return nearest
	}

	// A file that serves more than the pool has a prefix on each name, as in redis.pool.maxTotal.
	for _, name := range known {
		if strings.HasSuffix(folded, FoldName(name.Text)) && len(name.Text) > len(nearest) {
			nearest = name.Text
		}
	}

	return nearest
}

// editDistance counts the bytes that must be added, removed or replaced to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1) // row[j] is the distance from the part of a that has been read to b[:j]
	for j := range row {
		row[j] = j
	}

	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1

		for j := range len(b) {
			byReplacing := diagonal
			if a[i] != b[j] {
				byReplacing++
			}
			byAddingOrRemoving := minmax.Min(row[j], row[j+1]) + 1

			diagonal = row[j+1]
			row[j+1] = minmax.Min(byReplacing, byAddingOrRemoving)
		}
	}

	return row[len(b)]
}
