//go:build ignore

package metrics

import "github.com/prometheus/client_golang/prometheus"

// PrometheusCollector returns a collector that reads [ThingPool.Stats] at each
// scrape. Every pool has the same metrics, which begin with poolgen_, and name is
// their "pool" label. A registry refuses a second pool of the same name.
func (p *ThingPool) PrometheusCollector(name string) prometheus.Collector {
	return newThingPoolCollector(name, func() (ThingPoolStats, int) { return p.Stats(), p.Config().MaxActive })
}

func newThingPoolCollector(name string, read func() (s ThingPoolStats, limit int)) prometheus.Collector {
	c := &thingPoolCollector{read: read}
	describe := func(metric, help string, labels ...string) *prometheus.Desc {
		desc := prometheus.NewDesc(metric, help, labels, prometheus.Labels{"pool": name})
		c.all = append(c.all, desc)
		return desc
	}
	// A registry refuses two pools whose help differs, so this text never changes.
	c.objects = describe("poolgen_objects", "Objects that are on loan (active) or idle.", "state")
	c.peak = describe("poolgen_objects_peak", "The most objects that have existed at once.")
	c.limit = describe("poolgen_objects_limit", "The cap on objects, if there is one.")
	c.waiters = describe("poolgen_waiters", "Borrowers that are waiting.")
	c.borrows = describe("poolgen_borrows_total", "Loans that have begun.")
	c.made = describe("poolgen_objects_made_total", "Objects that have been made.")
	c.destroyed = describe("poolgen_objects_destroyed_total", "Objects that have been destroyed.", "reason")
	c.detached = describe("poolgen_objects_detached_total", "Objects that a borrower has kept.")
	c.makeFailures = describe("poolgen_make_failures_total", "Makes that gave no object.")
	c.waits = describe("poolgen_waits_total", "Borrows that have had to wait.")
	c.timeouts = describe("poolgen_wait_timeouts_total", "Waits that MaxWait or the borrower's context ended.")
	c.waitDuration = describe("poolgen_wait_duration_seconds", "Duration of the waits that have ended.")
	return c
}

type thingPoolCollector struct {
	read func() (s ThingPoolStats, limit int)
	all  []*prometheus.Desc

	objects, peak, limit, waiters, borrows  *prometheus.Desc
	made, destroyed, detached, makeFailures *prometheus.Desc
	waits, timeouts, waitDuration           *prometheus.Desc
}

func (c *thingPoolCollector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range c.all {
		descs <- desc
	}
}

func (c *thingPoolCollector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, n int, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n), labels...)
	}
	counter := func(desc *prometheus.Desc, n uint64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), labels...)
	}
	s, limit := c.read()
	gauge(c.objects, s.Active, "active")
	gauge(c.objects, s.Idle, "idle")
	gauge(c.peak, s.Peak)
	if limit >= 0 {
		gauge(c.limit, limit)
	}
	gauge(c.waiters, s.Waiting)
	counter(c.borrows, s.Borrowed)
	counter(c.made, s.Made)
	counter(c.destroyed, s.DestroyedBad, "bad")
	counter(c.destroyed, s.DestroyedInvalidated, "invalidated")
	counter(c.destroyed, s.DestroyedEvicted, "evicted")
	counter(c.destroyed, s.DestroyedExpired, "expired")
	counter(c.destroyed, s.DestroyedSurplus, "surplus")
	counter(c.destroyed, s.DestroyedCleared, "cleared")
	counter(c.detached, s.Detached)
	counter(c.makeFailures, s.MakeFailed)
	counter(c.waits, s.Waits)
	counter(c.timeouts, s.Timeouts)

	// Prometheus's buckets are cumulative, and the count stands for the last.
	ended, upTo := uint64(0), map[float64]uint64{}
	for i, n := range s.WaitBuckets {
		ended += n
		if i < len(s.WaitBuckets)-1 {
			upTo[float64(int64(1)<<(2*i))/1e6] = ended
		}
	}
	metrics <- prometheus.MustNewConstHistogram(c.waitDuration, ended, s.WaitTime.Seconds(), upTo)
}
