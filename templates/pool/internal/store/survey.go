//go:build go1.22

package store

import "math"

// Survey shuts the store, and returns every idle entry, oldest first. They all lie on the shelf until EndSurvey,
// so the caller may look at them, and Withdraw any. The cursor stays on the same entry.
func (s *Store) Survey() []*Entry {
	s.Shut()
	s.shelveRing()

	sh := &s.shelf
	idle := make([]*Entry, 0, sh.idle)
	for e := sh.oldest; e != nil; e = e.newer {
		if !e.hidden {
			idle = append(idle, e)
		}
	}

	return idle
}

// Withdraw passes an entry of the survey to the caller.
func (s *Store) Withdraw(e *Entry) { s.shelf.remove(e) }

// EndSurvey returns to the ring the entries that came from there. It must come before the mutex is released.
func (s *Store) EndSurvey() { s.unshelve(math.MaxInt) }
