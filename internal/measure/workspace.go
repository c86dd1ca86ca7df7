// Package measure runs benchmarks in interleaved rounds, and summarizes them.
// It serves both poolgen bench and the project's own benchmarks.
package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Interruptible gives a context that ends when the user or the terminal stops the program.
func Interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// A Workspace is a temporary folder that runs commands. The processes that a
// command starts end with it, and its temporary files go with the folder.
type Workspace struct{ Dir string }

// NewWorkspace makes the folder. Close removes it.
func NewWorkspace() (Workspace, error) {
	dir, err := os.MkdirTemp("", "poolgen")
	return Workspace{dir}, err
}

// Close removes the folder.
func (w Workspace) Close() error { return os.RemoveAll(w.Dir) }

// A Command is a program to run.
type Command struct {
	Args []string
	Dir  string
	Env  []string // added to this process's
}

// Run gives the command's standard output. An error ends with all that it printed.
func (w Workspace) Run(ctx context.Context, c Command) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Env = append(cmd.Env, "TMPDIR="+w.Dir, "TMP="+w.Dir, "GOTMPDIR="+w.Dir)
	cmd.WaitDelay = grace
	if err := runContained(ctx, cmd); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, fmt.Errorf("%w\n%s", err, bytes.TrimSpace(append(stdout.Bytes(), stderr.Bytes()...)))
	}
	return stdout.Bytes(), nil
}

// grace is how long a command has to print its last words and close its output.
const grace = time.Second
