package stepped

import "slices"

// These stand in for the part affinity, whose answers would differ from run to run. Each thread has a processor.

// ProcessorNumber gives the caller's place among the threads.
func ProcessorNumber() uint16 { return uint16(slices.Index(threads, current)) }

// Processors is enough that a second collision adds caches.
func Processors() int { return 2 }

// Renumber leaves each thread its number.
func Renumber() {}
