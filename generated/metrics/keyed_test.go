package metrics

import (
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// comeAndGo lends once for each of 100 keys, and leaves only two others, with an object each.
func comeAndGo(t *testing.T, pool *KeyedConnPool) {
	for i := range 100 {
		require.NoError(t, pool.Do(t.Context(), strconv.Itoa(i), func(*Conn) error { return nil }))
	}
	pool.Clear()
	require.NoError(t, pool.Add(t.Context(), "a"))
	require.NoError(t, pool.Add(t.Context(), "b"))
}

func newKeyedPool() *KeyedConnPool {
	return MustNewKeyedConnPool(KeyedConnPoolFactory{}, func(c *KeyedConnPoolConfig) { c.MaxTotal = 3 })
}

func TestKeysAddNoPrometheusSeriesAndLeaveTheirTotalsBehind(t *testing.T) {
	pool, registry := newKeyedPool(), prometheus.NewPedanticRegistry()
	plain, _ := idlePools(t)
	registry.MustRegister(pool.PrometheusCollector("hosts"), plain.PrometheusCollector("plain"))
	before := strings.Split(scrape(t, registry), "\n")

	comeAndGo(t, pool)
	after := strings.Split(scrape(t, registry), "\n")
	assert.Len(t, after, len(before))
	assert.Subset(t, after, []string{
		`poolgen_objects{pool="hosts",state="idle"} 2`,
		`poolgen_objects_peak{pool="hosts"} 3`,
		`poolgen_objects_limit{pool="hosts"} 3`,
		`poolgen_borrows_total{pool="hosts"} 100`,
		`poolgen_objects_destroyed_total{pool="hosts",reason="surplus"} 97`,
		`poolgen_objects_destroyed_total{pool="hosts",reason="cleared"} 3`,
	})
}

func TestKeysAddNoOTelSeriesAndLeaveTheirTotalsBehind(t *testing.T) {
	pool := newKeyedPool()
	plain, _ := idlePools(t)
	meter, collect := newMeter(t)
	register(t, meter, "hosts", pool)
	register(t, meter, "plain", plain)
	before := collect()

	comeAndGo(t, pool)
	after := collect()
	assert.Len(t, after, len(before))
	assert.Subset(t, after, []string{
		"poolgen.object.count{pool=hosts,state=idle} 2",
		"poolgen.object.peak{pool=hosts} 3",
		"poolgen.object.limit{pool=hosts} 3",
		"poolgen.borrows{pool=hosts} 100",
		"poolgen.object.destroyed{pool=hosts,reason=surplus} 97",
		"poolgen.object.destroyed{pool=hosts,reason=cleared} 3",
	})
}
