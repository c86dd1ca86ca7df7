//go:build ignore

package metrics

import "go.opentelemetry.io/otel/metric"

// RegisterOTel is [ThingPool.RegisterOTel] for the totals of all keys, with
// MaxTotal as the limit. No attribute holds a key, so keys add no series.
func (p *KeyedThingPool) RegisterOTel(meter metric.Meter, name string) (metric.Registration, error) {
	read := func() (ThingPoolStats, int) {
		return p.Stats(), p.Config().MaxTotal
	}
	return registerThingPoolOTel(meter, name, read)
}
