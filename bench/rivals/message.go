// Package rivals runs a generated pool and its rivals through the workloads.
// The work is in its test files, because that is where poolgen puts the
// sync.Cond version: the one measured here is the one that every user gets.
//
// The pool is not checked in, so the test files need the build tag "rivals".
// The bench command generates a pool in a scratch folder. To work on them here:
//
//	go -C bench generate ./rivals
//	go -C bench test -tags rivals ./rivals
package rivals

//go:generate go -C ../.. run ./cmd/poolgen -type Message -key string bench/rivals
//go:generate go -C ../.. run ./cmd/poolgen -type Message -name Bound -passivate refuseLargeBound -bench=false bench/rivals

// Message is the object in every pool. It fills a cache line, so that no pool
// is slowed by two borrowers writing to the same one.
type Message struct {
	ID      int
	Subject string
	Body    []byte
	_       [16]byte
}

// Reset wipes a borrower's data. Every pool calls it on each return.
func (m *Message) Reset() {
	m.ID, m.Subject, m.Body = 0, "", m.Body[:0]
}

// largestBody is the most capacity that a pool keeps under Workload.Refusing.
const largestBody = 64 << 10

func (m *Message) isLarge() bool { return cap(m.Body) > largestBody }

// errBoundDiscard is ErrBoundPoolDiscard, which this file cannot name: it must compile with no pool generated.
var errBoundDiscard error

// refuseLargeBound is the passivate hook of BoundPool.
func refuseLargeBound(m *Message) error {
	if m.isLarge() {
		return errBoundDiscard
	}
	return nil
}
