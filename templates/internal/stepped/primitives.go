package stepped

import "slices"

// Only one thread runs at a time, so these need no real synchronization.

// Mutex stands in for sync.Mutex.
type Mutex struct {
	held  bool
	Locks int // so far
}

// Lock is a step that can be taken only while m is free.
func (m *Mutex) Lock() {
	pause(func() bool { return !m.held })
	m.held = true
	m.Locks++
}

// TryLock waits as Lock does: attempts that fail change nothing, and are not worth exploring.
func (m *Mutex) TryLock() bool {
	m.Lock()
	return true
}

// Unlock frees m.
func (m *Mutex) Unlock() { m.held = false }

// Pool stands in for sync.Pool, as if each thread had a processor to itself.
type Pool struct {
	New     func() any
	private map[*thread]any
}

// Get takes what the caller last put, or else gives a new value or nil.
func (p *Pool) Get() any {
	Step()
	if p.private[current] == nil && p.New != nil {
		return p.New()
	}
	defer delete(p.private, current)
	return p.private[current]
}

// Put keeps v for the caller.
func (p *Pool) Put(v any) {
	Step()
	if p.private == nil {
		p.private = map[*thread]any{}
	}
	p.private[current] = v
}

// Map stands in for sync.Map. Each of its methods is a step, and Range keeps to the order of Store.
type Map struct{ pairs [][2]any }

// Load gives the value of key, if it has one.
func (m *Map) Load(key any) (value any, ok bool) {
	Step()
	for _, pair := range m.pairs {
		if pair[0] == key {
			return pair[1], true
		}
	}
	return nil, false
}

// Store sets the value of key.
func (m *Map) Store(key, value any) {
	m.Delete(key)
	m.pairs = append(m.pairs, [2]any{key, value})
}

// Delete removes key.
func (m *Map) Delete(key any) {
	Step()
	m.pairs = slices.DeleteFunc(slices.Clone(m.pairs), func(pair [2]any) bool { return pair[0] == key })
}

// Range calls f for each pair that m had at the start, until f gives false.
func (m *Map) Range(f func(key, value any) bool) {
	Step()
	for _, pair := range m.pairs {
		if !f(pair[0], pair[1]) {
			return
		}
	}
}

// These stand in for the types of sync/atomic. Each of their methods is a step.
//
//nolint:revive // one comment serves them all
type (
	Uint32         = number[uint32]
	Uint64         = number[uint64]
	Int64          = number[int64]
	Bool           = cell[bool]
	Pointer[T any] = cell[*T]
)

type cell[T comparable] struct{ v T }

func (c *cell[T]) Load() T {
	Step()
	return c.v
}

func (c *cell[T]) Store(v T) { c.Swap(v) }

func (c *cell[T]) Swap(v T) (old T) {
	Step()
	old, c.v = c.v, v
	return old
}

func (c *cell[T]) CompareAndSwap(old, v T) bool {
	Step()
	if c.v != old {
		return false
	}
	c.v = v
	return true
}

type number[T uint32 | uint64 | int64] struct{ cell[T] }

func (n *number[T]) Add(delta T) T {
	Step()
	n.v += delta
	return n.v
}

// Send stands in for a send on a buffered channel: a step that can be taken only while there is room.
func Send[T any](c chan T, v T) {
	pause(func() bool { return len(c) < cap(c) })
	c <- v
}

// Receive stands in for a receive: a step that can be taken only while there is a value.
func Receive[T any](c <-chan T) T {
	pause(func() bool { return len(c) > 0 })
	return <-c
}

// Select stands in for a select of two receives, and gives the index of the one that it made. If both can, each is tried.
func Select(first, second <-chan struct{}) int {
	pause(func() bool { return canReceive(first) || canReceive(second) })
	if canReceive(second) && (!canReceive(first) || choices != nil && choices.choose(2) == 1) {
		<-second
		return 1
	}
	<-first
	return 0
}

// canReceive takes an unbuffered channel for one that is only ever closed.
func canReceive(c <-chan struct{}) bool {
	if cap(c) > 0 {
		return len(c) > 0
	}
	select {
	case <-c:
		return true
	default:
		return false
	}
}
