package metrics

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.yaml.in/yaml/v3"
)

// answers holds what each query of the manual must give for one pool, in
// thousandths, if every series grows by its own value each minute.
var answers = map[string]struct {
	pool  string
	value int
}{
	"How many borrows wait, for each loan?": {"busy", 1286},  // 36 / 28
	"How long do the slowest wait?":         {"busy", 16777}, // the last bound
	"How much of the cap was ever needed?":  {"busy", 2000},  // 18 / 9
	"Are good objects thrown away?":         {"busy", 100},   // 6 a minute
	"Can objects be made?":                  {"busy", 133},   // 8 a minute
	"Do some loans never end?":              {"busy", 11000},

	"What share of waiters is shed?": {"overloaded", 667},  // 4 / 6
	"How long does a make take?":     {"overloaded", 1250}, // 7.5 / (4 + 2)
}

// A route takes a pool's metrics to Prometheus.
type route struct {
	queries map[string]string // by question
	scrape  string
}

func routes(t *testing.T) map[string]route {
	direct, throughOTel := route{queries: map[string]string{}}, route{queries: map[string]string{}}
	manual, err := os.ReadFile("../../docs/metrics.md")
	require.NoError(t, err)
	for _, row := range regexp.MustCompile("(?m)^\\| (.*\\?) \\| `(.*?)` \\| `(.*?)` \\|").FindAllStringSubmatch(string(manual), -1) {
		direct.queries[row[1]], throughOTel.queries[row[1]] = row[2], row[3]
	}
	require.Len(t, direct.queries, len(answers))

	synctest.Test(t, func(t *testing.T) {
		busy := busyPool(t)
		overloaded := overloadedPool(t)

		registry := prometheus.NewRegistry()
		registry.MustRegister(busy.PrometheusCollector("busy"), overloaded.PrometheusCollector("overloaded"))
		direct.scrape = scrape(t, registry)

		registry = prometheus.NewRegistry()
		exporter, err := otelprometheus.New(otelprometheus.WithRegisterer(registry))
		require.NoError(t, err)
		meter := sdk.NewMeterProvider(sdk.WithReader(exporter)).Meter("test")
		register(t, meter, "busy", busy)
		register(t, meter, "overloaded", overloaded)
		throughOTel.scrape = scrape(t, registry)
	})
	return map[string]route{"prometheus": direct, "otel": throughOTel}
}

func scrape(t *testing.T, registry *prometheus.Registry) string {
	response := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest("GET", "/metrics", nil))
	require.Equal(t, 200, response.Code, response.Body)
	return response.Body.String()
}

func TestTheManualsQueriesNameSeriesThatExist(t *testing.T) {
	for name, r := range routes(t) {
		for _, query := range r.queries {
			for _, series := range regexp.MustCompile(`poolgen_\w+`).FindAllString(query, -1) {
				assert.True(t, strings.Contains(r.scrape, "\n"+series+"{"), "%s exports no %s", name, series)
			}
		}
	}
}

func TestTheNamesPassPromlintByEitherRoute(t *testing.T) {
	// These names are released, so they stay. Nothing may be added here.
	const countSuffix = `non-histogram and non-summary metrics should not have "_count" suffix`
	known := map[string][]promlint.Problem{"otel": {
		{Metric: "poolgen_object_count", Text: countSuffix},
		{Metric: "poolgen_wait_ended_total", Text: `non-histogram metrics should not have "le" label`},
		{Metric: "poolgen_waiter_count", Text: countSuffix},
	}}

	for name, r := range routes(t) {
		problems, err := promlint.New(strings.NewReader(r.scrape)).Lint()
		require.NoError(t, err)

		// promlint objects to a label once for each series.
		assert.Equal(t, known[name], slices.Compact(problems), name)
	}
}

func TestPrometheusGivesTheSameAnswersByEitherRoute(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("POOLGEN_REQUIRE_PROMTOOL") != "1" {
		t.Skipf("install Prometheus to run this test: %v", err)
	}
	type table = map[string]any
	for name, r := range routes(t) {
		var series, checks []table
		for _, sample := range regexp.MustCompile(`(?m)^(poolgen_.*) (\S+)$`).FindAllStringSubmatch(r.scrape, -1) {
			series = append(series, table{"series": sample[1], "values": fmt.Sprintf("%s+%[1]sx10", sample[2])})
		}
		for question, query := range r.queries {
			answer := answers[question]
			pool := fmt.Sprintf("{pool=%q}", answer.pool)
			checks = append(checks, table{
				"expr":        fmt.Sprintf("round(1000 * sum by (pool) (%s)) and on (pool) poolgen_borrows_total%s", query, pool),
				"eval_time":   "10m",
				"exp_samples": []table{{"labels": pool, "value": answer.value}},
			})
		}
		text, err := yaml.Marshal(table{"tests": []table{{"interval": "1m", "input_series": series, "promql_expr_test": checks}}})
		require.NoError(t, err)
		file := filepath.Join(t.TempDir(), "queries.yaml")
		require.NoError(t, os.WriteFile(file, text, 0o600))
		out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", file).CombinedOutput()
		assert.NoError(t, err, "%s: %s", name, out)
	}
}
