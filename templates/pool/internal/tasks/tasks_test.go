package tasks

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func withTracker(t *testing.T, test func(*testing.T, *Tracker)) {
	synctest.Test(t, func(t *testing.T) {
		var tracker Tracker
		tracker.Start()
		test(t, &tracker)
	})
}

// finish closes the tracker, and returns the instant at which nothing is left.
func finish(tracker *Tracker) time.Duration {
	tracker.Close()
	<-tracker.done
	return tracker.Now()
}

func TestLaterStopsAtNever(t *testing.T) {
	assert.Equal(t, 3*time.Second, Later(time.Second, 2*time.Second))
	assert.Equal(t, Never, Later(2, Never-1))
	assert.Equal(t, Never, Later(Never, Never))
	assert.Equal(t, Never, Later(-time.Hour, Never), "from an instant in a foreign bubble")
	assert.Equal(t, Never-2, Later(-1, Never-1))
}

func TestDoneWaitsForEveryGoroutineHoweverItEnds(t *testing.T) {
	withTracker(t, func(t *testing.T, tracker *Tracker) {
		tracker.Go(func() {
			time.Sleep(time.Second)
			tracker.Go(func() { time.Sleep(time.Second) })
			runtime.Goexit()
		})
		assert.Equal(t, 2*time.Second, finish(tracker))
		tracker.Begin()
		assert.NotPanics(t, tracker.End, "the count may reach zero again")
	})
}

func TestAlarmRingsOnceWhereItWasLastSetAndCountsUntilThen(t *testing.T) {
	for name, tc := range map[string]struct{ set, rung []time.Duration }{
		"once":      {[]time.Duration{5}, []time.Duration{5}},
		"later":     {[]time.Duration{5, 9}, []time.Duration{9}},
		"earlier":   {[]time.Duration{9, 5}, []time.Duration{5}},
		"past":      {[]time.Duration{9, -1}, []time.Duration{0}},
		"stopped":   {[]time.Duration{5, Never, Never}, nil},
		"restarted": {[]time.Duration{5, Never, 9}, []time.Duration{9}},
	} {
		t.Run(name, func(t *testing.T) {
			withTracker(t, func(t *testing.T, tracker *Tracker) {
				var rung []time.Duration
				var last time.Duration
				alarm := Alarm{Job: func() { last = tracker.Now(); rung = append(rung, last) }}
				for _, at := range tc.set {
					tracker.Set(&alarm, at)
				}
				assert.Equal(t, tc.rung == nil, alarm.Due() == Never)
				done := finish(tracker)
				time.Sleep(time.Hour)
				assert.Equal(t, tc.rung, rung)
				assert.Equal(t, last, done)
			})
		})
	}
}

func TestMovingTheOnlyAlarmDoesNotEndTheCount(t *testing.T) {
	withTracker(t, func(t *testing.T, tracker *Tracker) {
		alarm := Alarm{Job: func() { time.Sleep(time.Second) }}
		tracker.Set(&alarm, time.Minute)
		tracker.Close()
		tracker.Set(&alarm, time.Hour)
		<-tracker.done
		assert.Equal(t, time.Hour+time.Second, tracker.Now())
	})
}
