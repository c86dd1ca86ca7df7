//go:build go1.22

package pool

import "runtime"

// A crew does the jobs of maintenance and pruning, of which a keyed pool can have a great many at once. It has a few
// goroutines, and more only behind slow hooks: while jobs are left, there is always one that is free to take the next.
// The mutex guards it.
type crew struct {
	jobs []func()
	free int // goroutines that are on their way to take a job
}

// mostFree is enough that quick jobs seldom need a new goroutine.
const mostFree = 2

// assignLocked has the crew run job.
func (g *Group) assignLocked(job func()) {
	g.upkeep.crew.jobs = append(g.upkeep.crew.jobs, job)
	g.keepOneFreeLocked()
}

func (g *Group) keepOneFreeLocked() {
	if len(g.upkeep.crew.jobs) > 0 && g.upkeep.crew.free == 0 {
		g.upkeep.crew.free++
		g.Tasks.Go(g.workInCrew)
	}
}

// workInCrew counts as free until it has taken a job. So a job may end its goroutine by runtime.Goexit.
func (g *Group) workInCrew() {
	for job := g.takeJob(); job != nil; job = g.takeJob() {
		job()

		if !g.rejoinCrew() {
			return
		}

		runtime.Gosched() // borrowers come first
	}
}

func (g *Group) takeJob() func() {
	g.LockWithoutCores()
	defer g.Unlock()

	g.upkeep.crew.free--
	if len(g.upkeep.crew.jobs) == 0 {
		return nil
	}

	job := takeFirst(&g.upkeep.crew.jobs)
	g.keepOneFreeLocked()

	return job
}

func (g *Group) rejoinCrew() (isNeeded bool) {
	g.LockWithoutCores()
	defer g.Unlock()

	isNeeded = len(g.upkeep.crew.jobs) > 0 && g.upkeep.crew.free < mostFree
	if isNeeded {
		g.upkeep.crew.free++
	}

	return isNeeded
}

// takeFirst takes the first of a queue, which keeps no memory of it.
func takeFirst[T any](queue *[]T) T {
	var zero T

	first := (*queue)[0]
	(*queue)[0] = zero

	*queue = (*queue)[1:]
	if len(*queue) == 0 {
		*queue = nil
	}

	return first
}
