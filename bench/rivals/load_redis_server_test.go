//go:build rivals && !keyless

package rivals

import (
	"bufio"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/internal/load"
)

// A redisServer is a process of one run's own, on a loopback port.
type redisServer struct {
	address string
	args    []string
	process *exec.Cmd // nil while it is down
}

// newRedisServer picks a free port, and starts nothing.
func newRedisServer(folder string) (*redisServer, error) {
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	address := free.Addr().(*net.TCPAddr)

	args := []string{
		"--bind", "127.0.0.1", "--port", strconv.Itoa(address.Port),
		"--save", "", "--dir", folder,
		"--hz", "500", // the most there is: an idle server ends a BLPOP only on a tick
	}

	return &redisServer{address: address.String(), args: args}, free.Close()
}

// start returns once the server says that it is ready.
func (s *redisServer) start() error {
	process := exec.Command("redis-server", s.args...)
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	process.Stderr = process.Stdout

	if err := process.Start(); err != nil {
		return err
	}
	s.process = process

	var said []string
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if strings.Contains(strings.ToLower(lines.Text()), "ready to accept connections") {
			return nil
		}
		said = append(said, lines.Text())
	}

	return fmt.Errorf("redis-server ended:\n%s", strings.Join(said, "\n"))
}

// kill gives the server no chance to hang up, and returns once it is gone.
func (s *redisServer) kill() {
	if s.process == nil {
		return
	}

	_ = s.process.Process.Kill() // fails only if it has ended
	_ = s.process.Wait()         // reports the kill
	s.process = nil
}

// goDown kills the server for a span that counts from now.
func (s *redisServer) goDown(outage load.Span) error {
	back := time.Now().Add(outage.Until)

	time.Sleep(outage.From)
	s.kill()
	time.Sleep(time.Until(back))

	return s.start()
}
