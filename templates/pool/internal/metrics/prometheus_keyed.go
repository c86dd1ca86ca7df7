//go:build ignore

package metrics

import "github.com/prometheus/client_golang/prometheus"

// PrometheusCollector is [ThingPool.PrometheusCollector] for the totals of all
// keys, with MaxTotal as the limit. No label holds a key, so keys add no series.
func (p *KeyedThingPool) PrometheusCollector(name string) prometheus.Collector {
	read := func() (ThingPoolStats, int) {
		return p.Stats(), p.Config().MaxTotal
	}
	return newThingPoolCollector(name, read)
}
