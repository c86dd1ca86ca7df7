package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
)

// load is a crowd of workers that send commands without a pause until the test ends.
type load struct {
	asks     [workers]chan struct{}
	outcomes chan error
	failed   atomic.Pointer[atomic.Int64]
}

func startLoad(t *testing.T, client *Client) *load {
	l := &load{outcomes: make(chan error, workers)}
	l.countFailures()
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	for worker := range l.asks {
		l.asks[worker] = make(chan struct{}, 1)
		group.Go(func() {
			for n := 0; t.Context().Err() == nil; n++ {
				asked, failed := len(l.asks[worker]) > 0, l.failed.Load()
				sent := fmt.Sprint(worker, "/", n)
				reply, err := redis.String(client.Do(context.Background(), "ECHO", sent))
				if err == nil {
					assert.Equal(t, sent, reply, "a borrower got another's reply")
				} else {
					failed.Add(1)
				}
				if asked {
					<-l.asks[worker]
					l.outcomes <- err
				}
			}
		})
	}
	return l
}

// failures waits until each worker has begun and ended one more command, and counts those that failed.
func (l *load) failures() (n int) {
	for _, ask := range l.asks {
		ask <- struct{}{}
	}
	for range workers {
		if <-l.outcomes != nil {
			n++
		}
	}
	return n
}

// countFailures gives a running count of the commands that begin from now on, and fail.
func (l *load) countFailures() *atomic.Int64 {
	count := new(atomic.Int64)
	l.failed.Store(count)
	return count
}
