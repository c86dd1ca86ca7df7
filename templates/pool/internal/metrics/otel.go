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
	return observeThingPool(meter, name, func() (ThingPoolStats, int) { return p.Stats(), p.Config().MaxActive })
}

func observeThingPool(meter metric.Meter, name string, read func() (s ThingPoolStats, limit int)) (metric.Registration, error) {
	waitTime, errs := meter.Float64ObservableCounter("poolgen.wait.time",
		metric.WithUnit("s"), metric.WithDescription("Total duration of the waits that have ended."))
	peak, err := meter.Int64ObservableGauge("poolgen.object.peak", // the peaks of two pools do not add up
		metric.WithUnit("{object}"), metric.WithDescription("The most objects that have existed at once."))
	all, errs := []metric.Observable{waitTime, peak}, errors.Join(errs, err)
	level := func(id, unit, description string) metric.Int64Observable {
		instrument, err := meter.Int64ObservableUpDownCounter(id, metric.WithUnit(unit), metric.WithDescription(description))
		all, errs = append(all, instrument), errors.Join(errs, err)
		return instrument
	}
	total := func(id, unit, description string) metric.Int64Observable {
		instrument, err := meter.Int64ObservableCounter(id, metric.WithUnit(unit), metric.WithDescription(description))
		all, errs = append(all, instrument), errors.Join(errs, err)
		return instrument
	}
	// Pools share an instrument only if its unit and description agree, so this text never changes.
	objects := level("poolgen.object.count", "{object}", "Objects that are on loan (active) or idle.")
	objectLimit := level("poolgen.object.limit", "{object}", "The cap on objects, if there is one.")
	waiters := level("poolgen.waiter.count", "{waiter}", "Borrowers that are waiting.")
	borrows := total("poolgen.borrows", "{borrow}", "Loans that have begun.")
	made := total("poolgen.object.made", "{object}", "Objects that have been made.")
	destroyed := total("poolgen.object.destroyed", "{object}", "Objects that have been destroyed.")
	detached := total("poolgen.object.detached", "{object}", "Objects that a borrower has kept.")
	makeFailures := total("poolgen.make.failures", "{failure}", "Makes that gave no object.")
	waits := total("poolgen.waits", "{wait}", "Borrows that have had to wait.")
	timeouts := total("poolgen.wait.timeouts", "{timeout}", "Waits that MaxWait or the borrower's context ended.")
	waitsEnded := total("poolgen.wait.ended", "{wait}", "Waits that have ended, and took at most le seconds.")
	if errs != nil {
		return nil, fmt.Errorf("ThingPool: create instruments: %w", errs)
	}

	pool := attribute.String("pool", name)
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		observe := func(instrument metric.Int64Observable, n uint64, attributes ...attribute.KeyValue) {
			o.ObserveInt64(instrument, int64(n), metric.WithAttributes(append(attributes, pool)...))
		}
		s, limit := read()
		state, reason := attribute.Key("state"), attribute.Key("reason")
		observe(objects, uint64(s.Active), state.String("active"))
		observe(objects, uint64(s.Idle), state.String("idle"))
		observe(peak, uint64(s.Peak))
		if limit >= 0 {
			observe(objectLimit, uint64(limit))
		}
		observe(waiters, uint64(s.Waiting))
		observe(borrows, s.Borrowed)
		observe(made, s.Made)
		observe(destroyed, s.DestroyedBad, reason.String("bad"))
		observe(destroyed, s.DestroyedInvalidated, reason.String("invalidated"))
		observe(destroyed, s.DestroyedEvicted, reason.String("evicted"))
		observe(destroyed, s.DestroyedExpired, reason.String("expired"))
		observe(destroyed, s.DestroyedSurplus, reason.String("surplus"))
		observe(destroyed, s.DestroyedCleared, reason.String("cleared"))
		observe(detached, s.Detached)
		observe(makeFailures, s.MakeFailed)
		observe(waits, s.Waits)
		observe(timeouts, s.Timeouts)
		o.ObserveFloat64(waitTime, s.WaitTime.Seconds(), metric.WithAttributes(pool))

		// OpenTelemetry has no histogram that can be observed, so each bucket is a cumulative counter.
		ended := uint64(0)
		for i, n := range s.WaitBuckets {
			ended += n
			bound := "+Inf"
			if i < len(s.WaitBuckets)-1 {
				bound = strconv.FormatFloat(float64(int64(1)<<(2*i))/1e6, 'g', -1, 64)
			}
			observe(waitsEnded, ended, attribute.String("le", bound))
		}
		return nil
	}, all...)
}
