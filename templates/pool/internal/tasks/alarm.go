//go:build go1.22

package tasks

import "time"

// An Alarm calls Job in a new goroutine, at the instant for which it is set. Its owner guards it with a mutex.
// It may fire just after it was moved or stopped, so Job must look for itself whether anything is due.
type Alarm struct {
	Job func()

	at    time.Duration // zero while it is stopped
	timer *time.Timer   // nil until it is first needed

	isForeign bool // the timer belongs to a foreign bubble
}

// IsForeign reports whether a was set in a foreign bubble. Its owner must stop it there, as soon as it can.
func (a *Alarm) IsForeign() bool { return a.isForeign }

// Due returns the instant for which a was last set, even if it has fired since, or [Never] if it is stopped.
func (a *Alarm) Due() time.Duration {
	if a.at == 0 {
		return Never
	}

	return a.at
}

// Stop stops an alarm.
func (t *Tracker) Stop(a *Alarm) { t.Set(a, Never) }

// Set sets or moves an alarm, or stops it if at is [Never]. It is a task from now until Job returns.
func (t *Tracker) Set(a *Alarm, at time.Duration) {
	wasPending := a.timer != nil && a.timer.Stop()
	if wasPending {
		defer t.End() // only after the Begin below, or for a moment no task would seem to be left
	}

	if a.isForeign {
		a.timer = nil
		a.isForeign = false
	}

	if at == Never {
		a.at = 0
		return
	}

	a.at = at
	t.Begin()

	if t.InForeignBubble() {
		a.timer = nil
		a.isForeign = true
	}

	switch left := at - t.Now(); {
	case left <= 0: // in a synctest bubble, a timer that is due when it is set can crash the race detector
		go t.runAndEnd(a.Job)
	case a.timer == nil:
		a.timer = time.AfterFunc(left, func() { t.runAndEnd(a.Job) })
	default:
		a.timer.Reset(left)
	}
}
