// Redis keeps a server busy through a pool of redigo connections, and logs how
// the pool is doing. Stop and start the server to watch the pool recover. It
// sends only ECHO and PING, so it changes no data.
//
//	go run ./redis -address HOST:PORT
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"
)

const workers = 32

func main() {
	network := flag.String("network", "tcp", "tcp or unix")
	address := flag.String("address", "", "the server's host:port, or the path of its socket (required)")
	flag.Parse()
	if *address == "" {
		fmt.Fprintln(os.Stderr, "-address is required")
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *network, *address, slog.Default())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run sends commands, and logs a line each second, until ctx ends.
func run(ctx context.Context, network, address string, log *slog.Logger) error {
	client, err := NewClient(network, address, log)
	if err != nil {
		return err
	}
	var replies atomic.Int64
	var lastError atomic.Pointer[error]
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for range ticks(ctx, 10*time.Millisecond) {
				call, cancel := context.WithTimeout(ctx, 3*time.Second)
				if _, err := client.Do(call, "ECHO", "hello"); err != nil {
					lastError.Store(&err)
				} else {
					replies.Add(1)
				}
				cancel()
			}
		})
	}
	for range ticks(ctx, time.Second) {
		s := client.Stats()
		log.Info("progress", "replies", replies.Swap(0), "active", s.Active, "idle", s.Idle, "waiting", s.Waiting,
			"shed", s.Shed, "made", s.Made, "makeFailed", s.MakeFailed)
		if err := lastError.Swap(nil); err != nil {
			log.Warn("commands failed", "last", *err)
		}
	}
	group.Wait()

	grace, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return client.Shutdown(grace)
}

// ticks yields once a period, until ctx ends.
func ticks(ctx context.Context, period time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for tick := time.Tick(period); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				if !yield() {
					return
				}
			}
		}
	}
}
