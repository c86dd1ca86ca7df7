//go:build go1.22

package budget

import "container/heap"

// An accountHeap holds accounts by the arrival of their wants, earliest first.
// Its exported methods are for container/heap.
type accountHeap []*heapPlace

// A heapPlace is an account's place in one heap.
type heapPlace struct {
	account *Account // nil while it is not in the heap
	arrival uint64
	rank    int
}

// file puts a in the heap, or moves it, or takes it out.
func (h *accountHeap) file(a *Account, place *heapPlace, belongs bool) {
	switch isFiled := place.account != nil; {
	case belongs && !isFiled:
		place.account = a
		place.arrival = a.want.Arrival
		heap.Push(h, place)

	case belongs && place.arrival != a.want.Arrival:
		place.arrival = a.want.Arrival
		heap.Fix(h, place.rank)

	case !belongs && isFiled:
		heap.Remove(h, place.rank)
		place.account = nil
	}
}

func (h accountHeap) hasOneBefore(arrival uint64) bool { return len(h) > 0 && h[0].arrival < arrival }

func (h accountHeap) Len() int           { return len(h) }
func (h accountHeap) Less(i, j int) bool { return h[i].arrival < h[j].arrival }

func (h accountHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank = i
	h[j].rank = j
}

func (h *accountHeap) Push(item any) {
	place := item.(*heapPlace)
	place.rank = len(*h)
	*h = append(*h, place)
}

func (h *accountHeap) Pop() any {
	last := len(*h) - 1
	place := (*h)[last]

	(*h)[last] = nil
	*h = (*h)[:last]

	return place
}
