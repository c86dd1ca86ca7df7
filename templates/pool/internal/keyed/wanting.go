//go:build go1.22

package keyed

import (
	"container/heap"

	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// A wantingHeap holds the members with a waiter that only MaxTotal holds up, earliest first.
// Its exported methods are for container/heap.
type wantingHeap []*member

// move puts m where it now belongs, which may be out of the heap. old is the arrival by which it was last put.
func (h *wantingHeap) move(m *member, old uint64) {
	switch {
	case m.usage.Wanting == old:
	case old == pool.Nobody:
		heap.Push(h, m)
	case m.usage.Wanting == pool.Nobody:
		heap.Remove(h, m.rank)
	default:
		heap.Fix(h, m.rank)
	}
}

func (h wantingHeap) Len() int           { return len(h) }
func (h wantingHeap) Less(i, j int) bool { return h[i].usage.Wanting < h[j].usage.Wanting }

func (h wantingHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank = i
	h[j].rank = j
}

func (h *wantingHeap) Push(item any) {
	m := item.(*member)
	m.rank = len(*h)
	*h = append(*h, m)
}

func (h *wantingHeap) Pop() any {
	last := len(*h) - 1
	m := (*h)[last]

	(*h)[last] = nil
	*h = (*h)[:last]

	return m
}
