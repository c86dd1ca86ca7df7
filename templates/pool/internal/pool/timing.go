//go:build go1.22

package pool

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// An estimate is a moving average of lengths of time. Zero is none. It needs no lock, as a lost sample does no harm.
type estimate struct{ nanoseconds atomic.Int64 }

func (e *estimate) get() time.Duration { return time.Duration(e.nanoseconds.Load()) }

func (e *estimate) set(length time.Duration) { e.nanoseconds.Store(int64(length)) }

// move takes e one part in so many of the way to a sample.
func (e *estimate) move(sample, parts time.Duration) {
	old := e.get()
	e.set(old + (sample-old)/parts)
}

// note adds a sample to an average.
func (e *estimate) note(sample time.Duration) {
	const parts = 8

	if e.get() == 0 {
		e.set(sample)
	} else {
		e.move(sample, parts)
	}
}

// loanLengths is how long the loans of one class have been lately.
type loanLengths struct {
	usual   estimate
	longest estimate // it goes up to a sample at once, and comes down slowly

	// The mutex guards these, which are for shedding.
	hasShed         bool
	shedAt          time.Duration
	overloadedUntil time.Duration
}

// fadesInParts is how slowly an estimate comes down when nothing bears it out.
const fadesInParts = 32

func (l *loanLengths) note(length time.Duration) {
	l.usual.note(length)

	l.longest.move(length, fadesInParts)
	l.longest.set(minmax.Max(l.longest.get(), length))
}

// A loanClass is the borrowers whose contexts gave them about the same time, to within a factor of four.
// They tend to do the same work, so that slow loans with long deadlines say nothing of quick ones with short.
type loanClass uint8

const (
	classNone       loanClass = iota // the loan is not timed
	classNoDeadline                  // the classes with one follow
	classCount      = classNoDeadline + 12
)

// lengthsOf returns the lengths of the loans of a class.
func (c *Core) lengthsOf(class loanClass) *loanLengths {
	if c.lengthsByClass.Load() == nil {
		c.lengthsByClass.CompareAndSwap(nil, new([classCount]loanLengths))
	}

	return &c.lengthsByClass.Load()[class]
}

// classOf returns the class of a borrower whose context ends at the given instant.
func classOf(now, endsAt time.Duration) loanClass {
	if endsAt == tasks.Never {
		return classNoDeadline
	}

	milliseconds := minmax.Max(endsAt-now, 0) / time.Millisecond
	powerOfFour := loanClass(bits.Len64(uint64(milliseconds)) / 2)

	return minmax.Min(classNoDeadline+1+powerOfFour, classCount-1)
}

// queueIsQuick reports whether b's wait, and recent loans, were so short that nobody will be shed.
func (b *borrower) queueIsQuick() bool {
	const brief = 500 * time.Microsecond

	recent := b.core.group.recentLoan.get()

	return recent > 0 && recent < brief && b.waits.waited < brief
}

// timeLoan has the loan of o timed, which b has just been given after a wait.
// So only those loans are timed that shedding can have a bearing on, and no other reads the clock.
func (b *borrower) timeLoan(o *Object) {
	o.timedClass = classOf(b.startedAt, b.endsAt)
	o.seenAt = b.servedAt(o)
	o.seenLoans = o.entry.EndedLoans()
}

// servedAt returns the instant from which b, which has waited, has had o. Its checks count as part of the loan.
func (b *borrower) servedAt(o *Object) time.Duration { return minmax.Max(b.waits.endedAt, o.madeAt) }

// noteLoanEnd follows the end of any loan of o that does not go straight back to the store.
func (o *Object) noteLoanEnd() {
	if o.timedClass != classNone {
		o.endTiming()
	}
}

func (o *Object) endTiming() {
	class := o.timedClass
	o.timedClass = classNone

	if wasThisLoan := o.entry.EndedLoans() == o.seenLoans+1; wasThisLoan {
		o.core.noteLoanLength(class, o.core.now()-o.seenAt)
	}
}

func (c *Core) noteLoanLength(class loanClass, length time.Duration) {
	c.group.recentLoan.note(length)

	if mayBeShed := class != classNoDeadline; mayBeShed {
		c.lengthsOf(class).note(length)
	}
}
