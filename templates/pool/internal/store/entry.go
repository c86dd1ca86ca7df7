//go:build go1.22

package store

import (
	"math"
	"sync/atomic"
)

// An Entry stands for one object from Enroll to Forget, and may then stand for another. At any time it has one holder:
// the store, a borrower, or the goroutine that is moving it. Only the holder may write its plain fields. While it is
// hidden, the store and the holder share it, and both write only under the mutex.
type Entry struct {
	stamp atomic.Uint64         // a Stamp
	cache atomic.Pointer[Cache] // that of its last borrower, to which it goes back

	Owner any // the record that this entry is a field of. The store only carries it

	pass   uint64 // the round of its last, or zero: see [passWord]
	epoch  uint32 // the number of times that Retire had been called when it was enrolled
	number uint16 // its row in the last table that it joined, or zero

	// The mutex guards these, which are for the shelf.
	hidden       bool
	older, newer *Entry
}

// A Stamp identifies the loan of a lease: it stays the same from start to end, and never comes back.
//
// It is a count of ended loans (48 bits), then a link (16). While the entry is in a cache, the link is the number of
// the entry below it. They share a word so that one write ends a loan and readies the push that follows.
type Stamp uint64

const (
	linkBits = math.MaxUint16
	oneLoan  = 1 << 16
)

func (s Stamp) link() uint16 { return uint16(s) }

func (s Stamp) linkedTo(below uint16) Stamp { return (s &^ linkBits) | Stamp(below) }

// ended counts one more loan, and links the entry to the one below it.
func (s Stamp) ended(below uint16) Stamp { return s.linkedTo(below) + oneLoan }

// Stamp returns the stamp of e's present loan, if it is on loan.
func (e *Entry) Stamp() Stamp { return Stamp(e.stamp.Load()) }

// EndedLoans returns the low bits of the count of e's ended loans.
func (e *Entry) EndedLoans() uint32 { return uint32(e.Stamp() / oneLoan) }

// EndLoan ends the loan that has the given stamp, unless it has ended already.
// It also links e to the top of its cache, and returns the word in which it saw that top, for [Store.TryPush].
func (e *Entry) EndLoan(loan Stamp) (seen CacheWord, ended bool) {
	seen = CacheWord(e.cache.Load().word.Load())

	// The entry passes from the borrower to the caller. This races with the same call on a copy of the lease.
	// Only one can win, so an object is returned, invalidated or detached once for each loan.
	ended = e.stamp.CompareAndSwap(uint64(loan), uint64(loan.ended(seen.top())))

	return seen, ended
}

// IsLinked reports whether e is already linked to the top of its cache, as EndLoan would leave it. If so, and nobody
// has been shown the stamp of its loan, the owner may skip EndLoan. That loan is then not counted as ended.
func (e *Entry) IsLinked() (seen CacheWord, isLinked bool) {
	seen = e.cache.Load().load()

	return seen, e.Stamp().link() == seen.top()
}

// moveTo makes home the cache that e goes back to.
func (e *Entry) moveTo(home *Cache) {
	if e.cache.Load() != home {
		e.cache.Store(home)
	}
}

// setLink needs no compare-and-swap: no lease has e's stamp, so no EndLoan can succeed.
func (e *Entry) setLink(below uint16) {
	if stamp := e.Stamp(); stamp.link() != below {
		e.stamp.Store(uint64(stamp.linkedTo(below)))
	}
}

// CountLoan adds a loan of e that no pop has counted to the total of [Store.Loans].
// That total is kept in parts, one in each cache, so that processors do not share a count.
func (e *Entry) CountLoan() { e.cache.Load().otherLoans.Add(1) }
