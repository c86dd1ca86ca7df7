package main

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheProgramLogsAnOutageAndItsEnd(t *testing.T) {
	s := startServer(t, "unix")
	s.kill()
	logged, log := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() {
		log.CloseWithError(run(ctx, s.network, s.address, slog.New(slog.NewTextHandler(log, nil))))
	}()
	lines := bufio.NewScanner(logged)
	logs := func(pattern string) bool {
		for want := regexp.MustCompile(pattern); lines.Scan(); {
			if want.Match(lines.Bytes()) {
				return true
			}
		}
		return false
	}

	assert.True(t, logs(`commands failed.*connection refused`))
	s.start()
	assert.True(t, logs(`replies=[1-9]`))
	interrupt()
	_, err := io.Copy(io.Discard, logged)
	assert.NoError(t, err, "from run")
}
