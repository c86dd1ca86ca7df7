//go:build unix

package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stuckUse makes a temporary file, starts a child, and hangs. Both processes
// hold a connection to the test, which therefore ends only when both have.
const stuckUse = `package app

import (
	"net"
	"os"
	"os/exec"
	"time"
)

type Conn struct{}

func use(*Conn) {
	os.CreateTemp("", "left")
	conn, _ := net.Dial("tcp", os.Getenv("WATCHER"))
	file, _ := conn.(*net.TCPConn).File()
	child := exec.Command("sleep", "3600")
	child.Stdout = file
	if child.Start() == nil {
		conn.Write([]byte("started\n"))
	}
	time.Sleep(time.Hour)
}
`

func TestInterruptingBenchLeavesNoProcessAndNoFile(t *testing.T) {
	t.Parallel()
	module := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module example.com/app\n\ngo 1.22\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(module, "app.go"), []byte(stuckUse), 0o600))
	require.Equal(t, exitOK, run([]string{"-type", "Conn", "-bench-use", "use", "-check=false", module}, t.Output(), t.Output()))

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		watcher, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		scratch := t.TempDir()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "poolgen", "bench", "-timeout=1h", "-svg", filepath.Join(scratch, "chart.svg"))
		cmd.Dir, cmd.Stderr = module, &stderr
		cmd.Env = append(cmd.Environ(), "TMPDIR="+scratch, "WATCHER="+watcher.Addr().String())
		require.NoError(t, cmd.Start())
		exited := make(chan struct{})
		go func() {
			defer close(exited)
			_ = cmd.Wait()
			_ = watcher.Close()
		}()
		conn, err := watcher.Accept()
		require.NoError(t, err, "the benchmark never began")
		line, err := bufio.NewReader(conn).ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "started\n", line)

		require.NoError(t, cmd.Process.Signal(signal))
		_, err = io.ReadAll(conn)
		require.NoError(t, err)
		require.NoError(t, conn.Close())
		<-exited

		assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode(), signal)
		assert.True(t, strings.HasSuffix(stderr.String(), "\npoolgen: interrupted\n"), stderr.String())
		require.NoError(t, os.RemoveAll(filepath.Join(scratch, "goimports"))) // x/tools makes it in any test binary
		left, err := os.ReadDir(scratch)
		require.NoError(t, err)
		assert.Empty(t, left, signal)
	}
}
