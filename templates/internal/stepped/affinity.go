package stepped

import "slices"

// These stand in for the part affinity, whose answers would differ from run to run. Each thread has a processor.

// StackID is the place of a thread among the others.
type StackID int

// CallersStack gives that of the caller.
func CallersStack() StackID { return StackID(slices.Index(threads, current)) }

// Hint is Ask.
func (id StackID) Hint() (number uint16, ok bool) { return id.Ask(), true }

// Ask gives the number of the thread's processor.
func (id StackID) Ask() uint16 { return uint16(id) }

// Processors is enough that a second collision adds caches.
func Processors() int { return 2 }

// Renumber leaves each thread its number.
func Renumber() {}
