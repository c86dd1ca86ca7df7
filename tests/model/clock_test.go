package model

import "time"

// modelClock is a subject's clock. Its sleep ends early if the pool acts, so that a model learns when that was.
type modelClock struct {
	began   time.Time
	stirred chan struct{}
}

func modelNewClock() modelClock { return modelClock{time.Now(), make(chan struct{}, 1)} }

func (c modelClock) now() time.Duration { return time.Since(c.began) }

// stir ends the sleep, if there is one.
func (c modelClock) stir() {
	select {
	case c.stirred <- struct{}{}:
	default:
	}
}

func (c modelClock) sleepUntil(at time.Duration) {
	if isLeftOver := len(c.stirred) > 0; isLeftOver {
		<-c.stirred
	}

	select {
	case <-time.After(at - c.now()):
	case <-c.stirred:
	}
}
