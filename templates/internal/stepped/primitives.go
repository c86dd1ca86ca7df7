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

	if current != nil {
		current.locks++
	}
}

// TryLock waits as Lock does: attempts that fail change nothing, and are not worth exploring.
func (m *Mutex) TryLock() bool {
	m.Lock()
	return true
}

// Unlock frees m. It needs no step of its own: until then, other threads can only wait for m.
func (m *Mutex) Unlock() {
	m.held = false

	if current != nil {
		current.locks--
	}
}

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
	Int32          = number[int32]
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

// CompareAndSwap is two steps if it succeeds. It often reserves something, and another thread
// must be able to run between the reservation and its use, even if that use is no step.
func (c *cell[T]) CompareAndSwap(old, v T) bool {
	Step()
	if c.v != old {
		return false
	}
	c.v = v

	Step()
	return true
}

type number[T uint32 | uint64 | int32 | int64] struct{ cell[T] }

func (n *number[T]) Add(delta T) T {
	Step()
	n.v += delta
	return n.v
}
