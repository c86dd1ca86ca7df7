//go:build go1.22

package store

import "math"

// A push does not count the idle entries, as processors would have to share that count. The limit holds by passes
// instead. An entry needs one to go into a cache, and keeps it through any number of loans, until the caches are next
// shut. The entries that have a pass, and the idle ones that have none, are never more than the limit.
//
// So an entry that never comes back holds nothing up for long: once the passes run out, they all lapse.

// A passWord is the number of times that the caches have been shut (48 bits), then the passes that are left (16).
// Those include one for each entry in the ring, which cannot be had until that entry has left.
type passWord uint64

const (
	mostPasses = math.MaxUint16
	oneRound   = 1 << 16
)

// round is what a pass consists of. It is never zero.
func (w passWord) round() uint64 { return uint64(w / oneRound) }
func (w passWord) left() int     { return int(w & mostPasses) }

func (s *Store) loadPasses() passWord { return passWord(s.passes.Load()) }

// offerPasses precedes the opening of the caches. The ring must already refuse every put.
func (s *Store) offerPasses(count int) {
	s.passes.Store(s.loadPasses().round()*oneRound + uint64(count))
}

// voidPasses has every pass lapse, and leaves none on offer.
func (s *Store) voidPasses() { s.passes.Store((s.loadPasses().round() + 1) * oneRound) }

// givePass sees that e has a pass and a number, unless it is retired or either has run out.
func (s *Store) givePass(e *Entry) bool {
	for {
		word := s.loadPasses()
		if e.pass == word.round() {
			return true
		}

		// Within a round the ring only shrinks, but for entries from the shelf, which were left out of the offer.
		// The length of a ring that is shut means nothing, as its entries may be moving to another.
		r := s.ring.Load()
		if seen := r.load(); seen.isShut() || seen.length() >= word.left() || e.epoch != r.epoch {
			return false
		}

		// One pass goes to e. This races with voidPasses: if it succeeds, all that was read above is of this round.
		if !s.passes.CompareAndSwap(uint64(word), uint64(word-1)) {
			continue
		}

		// The table is that of this round, or else the round is over and the pass is worthless.
		if !s.table.Load().join(e) {
			return false
		}
		e.pass = word.round()

		return true
	}
}
