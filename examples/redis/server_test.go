package main

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/require"
)

// server is a redis-server of one test's own. It listens on a private socket, or on a loopback port.
type server struct {
	t       *testing.T
	network string
	address string
	args    []string
	process *exec.Cmd  // nil while it is down
	control redis.Conn // the one client that is not the pool's
}

func startServer(t *testing.T, network string) *server {
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("POOLGEN_REQUIRE_REDIS") == "1" {
			t.Fatalf("POOLGEN_REQUIRE_REDIS is 1: %v", err)
		}
		t.Skipf("install redis-server to run this test: %v", err)
	}
	dir, err := os.MkdirTemp("", "redis") // t.TempDir can be too long for a socket's name
	require.NoError(t, err)
	s := &server{t: t, network: network, args: []string{"--save", "", "--dir", dir}}
	if network == "unix" {
		s.address = filepath.Join(dir, "socket")
		s.args = append(s.args, "--port", "0", "--unixsocket", s.address)
	} else {
		free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		require.NoError(t, free.Close())
		s.address = free.Addr().String()
		s.args = append(s.args, "--bind", "127.0.0.1", "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	}
	t.Cleanup(func() {
		s.kill()
		os.RemoveAll(dir)
	})
	s.start()
	return s
}

// start returns once the server says that it is ready.
func (s *server) start() {
	process := exec.Command("redis-server", s.args...)
	stdout, err := process.StdoutPipe()
	require.NoError(s.t, err)
	process.Stderr = process.Stdout
	require.NoError(s.t, process.Start())
	s.process = process

	said := ""
	for lines := bufio.NewScanner(stdout); !strings.Contains(strings.ToLower(said), "ready to accept connections"); {
		require.True(s.t, lines.Scan(), "redis-server ended:\n%s", said)
		said += lines.Text() + "\n"
	}
	s.control, err = redis.Dial(s.network, s.address)
	require.NoError(s.t, err)
}

// kill gives the server no chance to hang up, and returns once it is gone.
func (s *server) kill() {
	if s.process != nil {
		require.NoError(s.t, s.process.Process.Kill())
		_ = s.process.Wait() // reports the kill
		s.process = nil
	}
	if s.control != nil {
		s.control.Close()
	}
}

// info gives a number from the server's INFO.
func (s *server) info(field string) int {
	text, err := redis.String(s.control.Do("INFO"))
	require.NoError(s.t, err)
	match := regexp.MustCompile(`(?m)^` + field + `:(\d+)`).FindStringSubmatch(text)
	require.NotNil(s.t, match, "INFO has no %s", field)
	n, err := strconv.Atoi(match[1])
	require.NoError(s.t, err)
	return n
}

// clientsEver counts the pool's connections since the server started. Unlike a
// sample of those that are open, it cannot miss a peak.
func (s *server) clientsEver() int { return s.info("total_connections_received") - 1 }

// clientsNow counts the pool's open connections.
func (s *server) clientsNow() int { return s.info("connected_clients") - 1 }
