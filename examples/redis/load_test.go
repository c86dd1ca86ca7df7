package main

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
)

// load is a crowd of workers that send commands without a pause until the test ends.
type load struct {
	asks     [workers]chan struct{}
	outcomes chan error
}

func startLoad(t *testing.T, client *Client) *load {
	l := &load{outcomes: make(chan error, workers)}
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	for worker := range l.asks {
		l.asks[worker] = make(chan struct{}, 1)
		group.Go(func() {
			for n := 0; t.Context().Err() == nil; n++ {
				asked := len(l.asks[worker]) > 0
				sent := fmt.Sprint(worker, "/", n)
				reply, err := redis.String(client.Do(context.Background(), "ECHO", sent))
				if err == nil {
					assert.Equal(t, sent, reply, "a borrower got another's reply")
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
