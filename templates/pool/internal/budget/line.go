//go:build go1.22

package budget

import "container/heap"

// A line holds accounts by the arrival of their wants. Those whose last make failed are kept apart.
type line struct{ sound, failed accountHeap }

// A linePlace is an account's place in one line.
type linePlace struct {
	account *Account
	heap    *accountHeap // nil while it is not in the line
	arrival uint64
	rank    int
}

// file puts a in the line, or moves it, or takes it out.
func (l *line) file(a *Account, place *linePlace, belongs bool) {
	var target *accountHeap
	switch {
	case belongs && a.status.HasFailed:
		target = &l.failed
	case belongs:
		target = &l.sound
	}

	if place.heap == target && place.arrival == a.status.Want.Arrival {
		return
	}

	if place.heap != nil {
		heap.Remove(place.heap, place.rank)
	}

	*place = linePlace{account: a, heap: target, arrival: a.status.Want.Arrival}
	if target != nil {
		heap.Push(target, place)
	}
}

// first returns the earliest account, or nil. It leaves out those that have failed, if told to.
func (l *line) first(skipsFailed bool) *Account {
	switch {
	case len(l.failed) > 0 && !skipsFailed && !l.sound.hasOneBefore(l.failed[0].arrival):
		return l.failed[0].account
	case len(l.sound) > 0:
		return l.sound[0].account
	default:
		return nil
	}
}

// hasOneBefore reports whether what first gives came before the given arrival.
func (l *line) hasOneBefore(arrival uint64, skipsFailed bool) bool {
	return l.sound.hasOneBefore(arrival) || (!skipsFailed && l.failed.hasOneBefore(arrival))
}

// An accountHeap has the earliest first. Its exported methods are for container/heap.
type accountHeap []*linePlace

func (h accountHeap) hasOneBefore(arrival uint64) bool { return len(h) > 0 && h[0].arrival < arrival }

func (h accountHeap) Len() int           { return len(h) }
func (h accountHeap) Less(i, j int) bool { return h[i].arrival < h[j].arrival }

func (h accountHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank = i
	h[j].rank = j
}

func (h *accountHeap) Push(item any) {
	place := item.(*linePlace)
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
