//go:build rivals && !keyless && !unix

package rivals

import (
	"errors"
	"os"
)

func freeze(*os.Process) error { return errors.New("only Unix can freeze a process") }
