//go:build go1.22

package pool

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// work is the body of each of the pool's own goroutines, which p.workers already counts.
func (p *ThingPool) work(job func()) {
	defer p.addWorkers(-1)
	returned := false
	defer p.shield(func() {
		if !returned {
			p.report(errors.New("ThingPool: a hook called runtime.Goexit"))
		}
	})
	p.shield(job)
	returned = true
}

// addWorkers changes the count of those that Shutdown waits for.
func (p *ThingPool) addWorkers(n int) {
	p.lock()
	defer p.unlock()
	p.workers += n
	p.checkDrainedLocked()
}

// shield runs job where there is no caller for a panic to reach, and tells OnError instead.
func (p *ThingPool) shield(job func()) {
	defer func() { _ = recover() }() // a panic of OnError itself has nowhere to go
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			p.report(fmt.Errorf("ThingPool: panic: %w\n%s", cause, debug.Stack()))
		default:
			p.report(fmt.Errorf("ThingPool: panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	job()
}
