//go:build rivals && !keyless && unix

package rivals

import (
	"os"
	"syscall"
)

// freeze stops a process without closing its sockets.
func freeze(process *os.Process) error { return process.Signal(syscall.SIGSTOP) }
