package stepped

// Only one thread runs at a time, so these need no real synchronization.

// Mutex stands in for sync.Mutex.
type Mutex struct{ held bool }

// Lock is a step that can be taken only while m is free.
func (m *Mutex) Lock() {
	current().pause(m)
	m.held = true
}

// TryLock waits as Lock does: attempts that fail change nothing, and are not worth exploring.
func (m *Mutex) TryLock() bool {
	m.Lock()
	return true
}

// Unlock frees m.
func (m *Mutex) Unlock() { m.held = false }

// Pool stands in for sync.Pool, as if each thread had a processor to itself.
type Pool struct{ private map[*thread]any }

// Get takes what the caller last put, or gives nil.
func (p *Pool) Get() any {
	th := current()
	th.pause(nil)
	defer delete(p.private, th)
	return p.private[th]
}

// Put keeps v for the caller.
func (p *Pool) Put(v any) {
	th := current()
	th.pause(nil)
	if p.private == nil {
		p.private = map[*thread]any{}
	}
	p.private[th] = v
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
