//go:build stepped

package store

// Spread gives each thread of an interleaving search its own cache, as a collision does.
func (s *Store) Spread() { s.noteCollision() }
