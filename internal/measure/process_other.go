//go:build !unix

package measure

import (
	"context"
	"os/exec"
)

// runContained can end only cmd itself, as there are no process groups here.
func runContained(_ context.Context, cmd *exec.Cmd) error { return cmd.Run() }
