//go:build stepped

package store

// Spread gives each thread of an interleaving search its own cache, as a collision does.
func (s *Store) Spread() { s.noteCollision() }

// SetTrial decides whether the next Open tries the caches, if there are more objects than the limit.
func (s *Store) SetTrial(triesCaches bool) { s.triesCaches = triesCaches }
