//go:build ignore

package metrics

import "github.com/prometheus/client_golang/prometheus"

// PrometheusCollector returns a collector that reads [ThingPool.Stats] at each
// scrape. Every pool has the same metrics, which begin with poolgen_, and name is
// their "pool" label. A registry refuses a second pool of the same name.
func (p *ThingPool) PrometheusCollector(name string) prometheus.Collector {
	read := func() (ThingPoolStats, int) {
		return p.Stats(), p.Config().MaxActive
	}
	return newThingPoolCollector(name, read)
}

// A thingPoolCollector turns the Stats of one pool into Prometheus metrics.
// It keeps no figures of its own, so scrapes may overlap.
type thingPoolCollector struct {
	// read gives the pool's Stats and its cap on objects, which is negative if there is none.
	read func() (s ThingPoolStats, limit int)

	all []*prometheus.Desc // each of those below

	objects      *prometheus.Desc
	making       *prometheus.Desc
	destroying   *prometheus.Desc
	peak         *prometheus.Desc
	limit        *prometheus.Desc
	waiters      *prometheus.Desc
	borrows      *prometheus.Desc
	refusals     *prometheus.Desc
	made         *prometheus.Desc
	destroyed    *prometheus.Desc
	detached     *prometheus.Desc
	makeFailures *prometheus.Desc
	makeTime     *prometheus.Desc
	waits        *prometheus.Desc
	timeouts     *prometheus.Desc
	sheds        *prometheus.Desc
	waitDuration *prometheus.Desc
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
	c.making = describe("poolgen_objects_making", "Makes that are running.")
	c.destroying = describe("poolgen_objects_destroying", "Objects whose destroy has yet to end.")
	c.peak = describe("poolgen_objects_peak", "The most objects that have existed at once.")
	c.limit = describe("poolgen_objects_limit", "The cap on objects, if there is one.")
	c.waiters = describe("poolgen_waiters", "Borrowers that are waiting.")

	c.borrows = describe("poolgen_borrows_total", "Loans that have begun.")
	c.refusals = describe("poolgen_borrow_refusals_total", "Borrows that failed as exhausted, without a wait.")
	c.made = describe("poolgen_objects_made_total", "Objects that have been made.")
	c.destroyed = describe("poolgen_objects_destroyed_total", "Objects that have been destroyed.", "reason")
	c.detached = describe("poolgen_objects_detached_total", "Objects that a borrower has kept.")
	c.makeFailures = describe("poolgen_make_failures_total", "Makes that gave no object.")
	c.makeTime = describe("poolgen_make_time_seconds_total", "Total duration of the makes that have ended.")

	c.waits = describe("poolgen_waits_total", "Borrows that have had to wait.")
	c.timeouts = describe("poolgen_wait_timeouts_total", "Waits that MaxWait or the borrower's context ended.")
	c.sheds = describe("poolgen_wait_sheds_total", "Waits that the pool ended for lack of time.")
	c.waitDuration = describe("poolgen_wait_duration_seconds", "Duration of the waits that have ended.")
	return c
}

// Describe implements [prometheus.Collector].
func (c *thingPoolCollector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range c.all {
		descs <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c *thingPoolCollector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, n int, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n), labels...)
	}
	counter := func(desc *prometheus.Desc, n uint64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), labels...)
	}

	s, limit := c.read()
	hasLimit := limit >= 0

	gauge(c.objects, s.Active, "active")
	gauge(c.objects, s.Idle, "idle")
	gauge(c.making, s.Making)
	gauge(c.destroying, s.Destroying)
	gauge(c.peak, s.Peak)
	if hasLimit {
		gauge(c.limit, limit)
	}
	gauge(c.waiters, s.Waiting)

	counter(c.borrows, s.Borrowed)
	counter(c.refusals, s.Refused)
	counter(c.made, s.Made)
	counter(c.destroyed, s.DestroyedBad, "bad")
	counter(c.destroyed, s.DestroyedInvalidated, "invalidated")
	counter(c.destroyed, s.DestroyedEvicted, "evicted")
	counter(c.destroyed, s.DestroyedExpired, "expired")
	counter(c.destroyed, s.DestroyedSurplus, "surplus")
	counter(c.destroyed, s.DestroyedCleared, "cleared")
	counter(c.detached, s.Detached)
	counter(c.makeFailures, s.MakeFailed)
	metrics <- prometheus.MustNewConstMetric(c.makeTime, prometheus.CounterValue, s.MakeTime.Seconds())

	counter(c.waits, s.Waits)
	counter(c.timeouts, s.Timeouts)
	counter(c.sheds, s.Shed)
	metrics <- c.waitHistogram(s)
}

// waitHistogram converts s.WaitBuckets, where a wait counts in one bucket, to
// Prometheus's buckets, where it counts in each one whose upper bound it does not exceed.
func (c *thingPoolCollector) waitHistogram(s ThingPoolStats) prometheus.Metric {
	last := len(s.WaitBuckets) - 1

	var ended uint64
	endedWithin := map[float64]uint64{}
	for bucket, n := range s.WaitBuckets[:last] {
		ended += n
		endedWithin[thingPoolPrometheusUpperBound(bucket)] = ended
	}

	// The last bucket has no upper bound. Prometheus takes it from the histogram's count.
	ended += s.WaitBuckets[last]
	return prometheus.MustNewConstHistogram(c.waitDuration, ended, s.WaitTime.Seconds(), endedWithin)
}

// thingPoolPrometheusUpperBound gives the longest wait, in seconds, that counts in WaitBuckets[bucket].
func thingPoolPrometheusUpperBound(bucket int) float64 {
	const microsecondsPerSecond = 1e6
	microseconds := int64(1) << (2 * bucket) // 4 to the power of bucket
	return float64(microseconds) / microsecondsPerSecond
}
