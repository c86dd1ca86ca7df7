//go:build ignore

package metrics

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// RegisterOTel has meter read [ThingPool.Stats] at each collection, until the
// registration is unregistered. Every pool has the same instruments, which begin
// with "poolgen.", and name is their "pool" attribute. No two pools that are
// registered at the same time may have the same name, which nothing checks.
func (p *ThingPool) RegisterOTel(meter metric.Meter, name string) (metric.Registration, error) {
	read := func() (ThingPoolStats, int) {
		return p.Stats(), p.Config().MaxActive
	}
	return registerThingPoolOTel(meter, name, read)
}

// registerThingPoolOTel has meter call read at each collection. read gives
// the pool's Stats and its cap on objects, which is negative if there is none.
func registerThingPoolOTel(
	meter metric.Meter, name string, read func() (s ThingPoolStats, limit int),
) (metric.Registration, error) {
	builder := &thingPoolOTelBuilder{meter: meter}
	instruments := newThingPoolOTelInstruments(builder)
	if err := errors.Join(builder.errs...); err != nil {
		return nil, fmt.Errorf("ThingPool: create instruments: %w", err)
	}

	pool := attribute.String("pool", name)
	collect := func(_ context.Context, observer metric.Observer) error {
		s, limit := read()
		instruments.observe(observer, pool, s, limit)
		return nil
	}
	return meter.RegisterCallback(collect, builder.instruments...)
}

// thingPoolOTelInstruments holds the instruments through which a pool reports its Stats.
type thingPoolOTelInstruments struct {
	objects    metric.Int64Observable
	making     metric.Int64Observable
	destroying metric.Int64Observable
	peak       metric.Int64Observable
	limit      metric.Int64Observable
	waiters    metric.Int64Observable

	borrows      metric.Int64Observable
	refusals     metric.Int64Observable
	made         metric.Int64Observable
	destroyed    metric.Int64Observable
	detached     metric.Int64Observable
	makeFailures metric.Int64Observable
	makeTime     metric.Float64Observable

	waits      metric.Int64Observable
	timeouts   metric.Int64Observable
	sheds      metric.Int64Observable
	waitsEnded metric.Int64Observable
	waitTime   metric.Float64Observable
}

// newThingPoolOTelInstruments creates the instruments. Pools share an instrument
// only if its unit and description agree, so this text never changes.
func newThingPoolOTelInstruments(b *thingPoolOTelBuilder) *thingPoolOTelInstruments {
	return &thingPoolOTelInstruments{
		makeTime: b.floatCounter("poolgen.make.time", "s", "Total duration of the makes that have ended."),
		waitTime: b.floatCounter("poolgen.wait.time", "s", "Total duration of the waits that have ended."),

		// The peaks of two pools do not add up, so this one is a gauge.
		peak: b.gauge("poolgen.object.peak", "{object}", "The most objects that have existed at once."),

		objects:    b.upDownCounter("poolgen.object.count", "{object}", "Objects that are on loan (active) or idle."),
		making:     b.upDownCounter("poolgen.object.making", "{object}", "Makes that are running."),
		destroying: b.upDownCounter("poolgen.object.destroying", "{object}", "Objects whose destroy has yet to end."),
		limit:      b.upDownCounter("poolgen.object.limit", "{object}", "The cap on objects, if there is one."),
		waiters:    b.upDownCounter("poolgen.waiter.count", "{waiter}", "Borrowers that are waiting."),

		borrows:      b.counter("poolgen.borrows", "{borrow}", "Loans that have begun."),
		refusals:     b.counter("poolgen.borrow.refusals", "{refusal}", "Borrows that failed as exhausted, without a wait."),
		made:         b.counter("poolgen.object.made", "{object}", "Objects that have been made."),
		destroyed:    b.counter("poolgen.object.destroyed", "{object}", "Objects that have been destroyed."),
		detached:     b.counter("poolgen.object.detached", "{object}", "Objects that a borrower has kept."),
		makeFailures: b.counter("poolgen.make.failures", "{failure}", "Makes that gave no object."),

		waits: b.counter("poolgen.waits", "{wait}", "Borrows that have had to wait."),
		timeouts: b.counter("poolgen.wait.timeouts", "{timeout}",
			"Waits that MaxWait or the borrower's context ended."),
		sheds:      b.counter("poolgen.wait.sheds", "{wait}", "Waits that the pool ended for lack of time."),
		waitsEnded: b.counter("poolgen.wait.ended", "{wait}", "Waits that have ended, and took at most le seconds."),
	}
}

// observe reports one snapshot of a pool, with the attribute pool on every figure.
func (in *thingPoolOTelInstruments) observe(
	observer metric.Observer, pool attribute.KeyValue, s ThingPoolStats, limit int,
) {
	const (
		state  = attribute.Key("state")
		reason = attribute.Key("reason")
		atMost = attribute.Key("le")
	)
	report := func(instrument metric.Int64Observable, n uint64, attributes ...attribute.KeyValue) {
		attributes = append(attributes, pool)
		observer.ObserveInt64(instrument, int64(n), metric.WithAttributes(attributes...))
	}
	hasLimit := limit >= 0

	report(in.objects, uint64(s.Active), state.String("active"))
	report(in.objects, uint64(s.Idle), state.String("idle"))
	report(in.making, uint64(s.Making))
	report(in.destroying, uint64(s.Destroying))
	report(in.peak, uint64(s.Peak))
	if hasLimit {
		report(in.limit, uint64(limit))
	}
	report(in.waiters, uint64(s.Waiting))

	report(in.borrows, s.Borrowed)
	report(in.refusals, s.Refused)
	report(in.made, s.Made)
	report(in.destroyed, s.DestroyedBad, reason.String("bad"))
	report(in.destroyed, s.DestroyedInvalidated, reason.String("invalidated"))
	report(in.destroyed, s.DestroyedEvicted, reason.String("evicted"))
	report(in.destroyed, s.DestroyedExpired, reason.String("expired"))
	report(in.destroyed, s.DestroyedSurplus, reason.String("surplus"))
	report(in.destroyed, s.DestroyedCleared, reason.String("cleared"))
	report(in.detached, s.Detached)
	report(in.makeFailures, s.MakeFailed)
	observer.ObserveFloat64(in.makeTime, s.MakeTime.Seconds(), metric.WithAttributes(pool))

	report(in.waits, s.Waits)
	report(in.timeouts, s.Timeouts)
	report(in.sheds, s.Shed)
	observer.ObserveFloat64(in.waitTime, s.WaitTime.Seconds(), metric.WithAttributes(pool))

	// OpenTelemetry has no histogram that can be observed, so each bucket is a cumulative counter.
	last := len(s.WaitBuckets) - 1
	var ended uint64
	for bucket, n := range s.WaitBuckets[:last] {
		ended += n
		report(in.waitsEnded, ended, atMost.String(thingPoolOTelUpperBound(bucket)))
	}
	ended += s.WaitBuckets[last]
	report(in.waitsEnded, ended, atMost.String("+Inf"))
}

// thingPoolOTelUpperBound spells the longest wait, in seconds, that counts in WaitBuckets[bucket].
func thingPoolOTelUpperBound(bucket int) string {
	const microsecondsPerSecond = 1e6
	microseconds := int64(1) << (2 * bucket) // 4 to the power of bucket
	seconds := float64(microseconds) / microsecondsPerSecond
	return strconv.FormatFloat(seconds, 'g', -1, 64)
}

// A thingPoolOTelBuilder creates instruments. It keeps them, as a callback must be
// registered with all that it observes, and keeps their errors to be checked once.
type thingPoolOTelBuilder struct {
	meter       metric.Meter
	instruments []metric.Observable
	errs        []error
}

func (b *thingPoolOTelBuilder) counter(name, unit, description string) metric.Int64Observable {
	instrument, err := b.meter.Int64ObservableCounter(
		name, metric.WithUnit(unit), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

func (b *thingPoolOTelBuilder) floatCounter(name, unit, description string) metric.Float64Observable {
	instrument, err := b.meter.Float64ObservableCounter(
		name, metric.WithUnit(unit), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

func (b *thingPoolOTelBuilder) upDownCounter(name, unit, description string) metric.Int64Observable {
	instrument, err := b.meter.Int64ObservableUpDownCounter(
		name, metric.WithUnit(unit), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

func (b *thingPoolOTelBuilder) gauge(name, unit, description string) metric.Int64Observable {
	instrument, err := b.meter.Int64ObservableGauge(
		name, metric.WithUnit(unit), metric.WithDescription(description))
	b.keep(instrument, err)
	return instrument
}

func (b *thingPoolOTelBuilder) keep(instrument metric.Observable, err error) {
	b.instruments = append(b.instruments, instrument)
	if err != nil {
		b.errs = append(b.errs, err)
	}
}
