//go:build go1.22

// Package affinity tells a goroutine which processor it is on. A wrong answer costs only time.
//
// The runtime says so only by way of a sync.Pool, and a round through one costs as much as half a loan. So a goroutine
// that asks again and again leaves itself a hint, which it finds by the address of its stack. The next goroutine to ask
// on that processor takes the hint away, and so does a collision. So one that is out of date does no harm for long.
//
// The state is that of the process, and is shared by all pools of this type. Nothing here needs a lock.
package affinity

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A processor is the record of one. Whoever has taken it from processorRecords may write it.
type processor struct {
	number uint16
	asker  StackID // the last to ask here
	asked  uint    // so many times in a row

	_ [64]byte // so that no two share a line of the processor's cache
}

// A StackID stands for a goroutine, at about one depth of its calls.
type StackID uint64

// A hint is a StackID (48 bits), then the number of a processor (16). Zero is none.
type hint uint64

const (
	smallestStack = 2048 // in bytes. Each stack begins at a multiple of this
	hintBits      = 10   // there are 2^10 places for hints, and each record fills one at most
	asksForHint   = 3    // a hint is not worth its writes to a goroutine that asks less often
	asksToRetry   = 256  // if the hint is lost. Two goroutines whose hints have one place must not fight over it
	oneStack      = 1 << 16
)

var (
	hints [1 << hintBits]atomic.Uint64

	processorRecords sync.Pool // which keeps an item for each processor. The collector may empty it
	numbersDealt     atomic.Uint32
	processorsSeen   atomic.Int64 // GOMAXPROCS, as of the last new record
)

// CallersStack returns the ID of the calling goroutine. It changes if the stack moves.
func CallersStack() StackID {
	var local byte

	return StackID(uintptr(unsafe.Pointer(&local)) / smallestStack) // the address is only ever a number
}

// place returns where id's hint is kept. The product spreads stacks that lie side by side over the places.
func (id StackID) place() *atomic.Uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15

	return &hints[(id*goldenRatio)>>(64-hintBits)]
}

func (id StackID) hintAt(number uint16) hint { return hint(id)*oneStack + hint(number) }

// Hint returns the number that Ask would probably give, if id has a hint.
func (id StackID) Hint() (number uint16, ok bool) {
	h := id.place().Load()

	return uint16(h), StackID(h/oneStack) == id
}

// Ask returns the number of the caller's processor. The numbers are dealt in turn, and go on for ever.
func (id StackID) Ask() (number uint16) {
	p := takeProcessor()
	number = p.answer(id)
	processorRecords.Put(p)

	return number
}

// answer returns p's number, and sees to the hints.
func (p *processor) answer(id StackID) uint16 {
	if p.asker != id {
		p.forgetAsker()
		p.asker = id
	}

	p.asked++
	if p.asked%asksToRetry == asksForHint {
		id.place().Store(uint64(id.hintAt(p.number)))
	}

	return p.number
}

func takeProcessor() *processor {
	if p, ok := processorRecords.Get().(*processor); ok {
		return p
	}

	// A processor that has just been added has no record, so this is where a rise of GOMAXPROCS is noticed.
	processorsSeen.Store(int64(runtime.GOMAXPROCS(0)))

	return &processor{number: dealNumber()}
}

func dealNumber() uint16 { return uint16(numbersDealt.Add(1)) }

// forgetAsker takes away the hint of the last goroutine to ask here, if it has one.
func (p *processor) forgetAsker() {
	if p.asked >= asksForHint {
		p.asker.place().CompareAndSwap(uint64(p.asker.hintAt(p.number)), 0)
	}

	p.asked = 0
}

// Processors returns the number of processors, as far as calls of Ask have shown it.
func Processors() int { return minmax.Max(int(processorsSeen.Load()), 1) }

// Renumber gives the caller's processor another number, as its present one has led to a collision.
func Renumber() {
	// The record that gave the caller its hint may be gone. The call that used it is a little further up the stack.
	here := CallersStack()
	here.place().Store(0)
	(here + 1).place().Store(0)

	p := takeProcessor()
	p.forgetAsker()
	p.number = dealNumber()
	processorRecords.Put(p)
}
