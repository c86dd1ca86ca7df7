package metrics

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Dashboards depend on the names in the file, and registries on its help text:
// lines may be added, and never changed.
func TestPrometheusGetsAllOfStats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(busyPool(t).PrometheusCollector("busy"))

		want, err := os.Open("testdata/prometheus.txt")
		require.NoError(t, err)
		defer want.Close()
		assert.NoError(t, testutil.GatherAndCompare(registry, want))

		problems, err := testutil.GatherAndLint(registry)
		require.NoError(t, err)
		assert.Empty(t, problems)
	})
}

func TestPrometheusGetsTheSignsOfOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(overloadedPool(t).PrometheusCollector("main"))

		assert.Subset(t, strings.Split(scrape(t, registry), "\n"), []string{
			`poolgen_objects_making{pool="main"} 2`,
			`poolgen_objects_destroying{pool="main"} 3`,
			`poolgen_wait_sheds_total{pool="main"} 4`,
			`poolgen_borrow_refusals_total{pool="main"} 5`,
			`poolgen_make_time_seconds_total{pool="main"} 7.5`,

			// None of that counts in these.
			`poolgen_objects{pool="main",state="active"} 1`,
			`poolgen_objects{pool="main",state="idle"} 0`,
			`poolgen_wait_timeouts_total{pool="main"} 0`,
		})
	})
}

func TestPoolsShareARegistryAndAreReadAtEachScrape(t *testing.T) {
	primary, buffers := idlePools(t)
	replica := MustNewConnPool(ConnPoolFactory{})
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(
		primary.PrometheusCollector("primary"),
		replica.PrometheusCollector("replica"),
		buffers.PrometheusCollector("buffers"),
	)
	before, err := testutil.GatherAndCount(registry)
	require.NoError(t, err)
	require.Equal(t, 3*23, before)

	replica.Get() //poolgen:ignore it stays on loan
	assert.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP poolgen_objects Objects that are on loan (active) or idle.
# TYPE poolgen_objects gauge
poolgen_objects{pool="buffers",state="active"} 0
poolgen_objects{pool="buffers",state="idle"} 3
poolgen_objects{pool="primary",state="active"} 0
poolgen_objects{pool="primary",state="idle"} 2
poolgen_objects{pool="replica",state="active"} 1
poolgen_objects{pool="replica",state="idle"} 0
`), "poolgen_objects"))
}

func TestPrometheusGetsTheCapOnlyWhileThereIsOne(t *testing.T) {
	conns, _ := idlePools(t)
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(conns.PrometheusCollector("main"))
	require.NoError(t, conns.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = 0 }))
	assert.Contains(t, scrape(t, registry), `poolgen_objects_limit{pool="main"} 0`)
	assert.Contains(t, scrape(t, registry), `poolgen_objects_peak{pool="main"} 2`)

	require.NoError(t, conns.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = -1 }))
	assert.NotContains(t, scrape(t, registry), "poolgen_objects_limit")
}

func TestARegistryHoldsOnePoolOfEachName(t *testing.T) {
	conns, buffers := idlePools(t)
	registry := prometheus.NewPedanticRegistry()
	first, second := conns.PrometheusCollector("main"), buffers.PrometheusCollector("main")
	require.NoError(t, registry.Register(first))
	assert.ErrorAs(t, registry.Register(second), new(prometheus.AlreadyRegisteredError))

	require.True(t, registry.Unregister(first))
	assert.NoError(t, registry.Register(second))
}

func TestAPoolsNameIsAnyTextThatALabelCanHold(t *testing.T) {
	conns, _ := idlePools(t)
	for _, name := range []string{"", "a \"b\"\n{c}\\", "連線"} {
		registry := prometheus.NewPedanticRegistry()
		require.NoError(t, registry.Register(conns.PrometheusCollector(name)))
		families, err := registry.Gather()
		require.NoError(t, err)
		assert.Equal(t, name, families[0].GetMetric()[0].GetLabel()[0].GetValue())
	}
	assert.ErrorContains(t, prometheus.NewRegistry().Register(conns.PrometheusCollector("\xff")), "UTF-8")
}
