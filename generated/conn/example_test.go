package conn_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/poolgen/poolgen/generated/conn"
)

func Example() {
	defer startServer().Close()
	ctx := context.Background()

	// The hooks were bound on the go:generate line, so the factory can be empty.
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()

	for _, line := range []string{"one", "two", "three"} {
		check(pool.Do(ctx, func(c *conn.Conn) error {
			reply, err := c.Echo(ctx, line)
			fmt.Println(reply)
			return err
		}))
	}
	fmt.Println("connections made:", pool.Stats().Made)
	// Output:
	// one
	// two
	// three
	// connections made: 1
}

func ExampleNewConnPool() {
	pool, err := conn.NewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) {
		c.MaxActive, c.MaxIdle = 20, 20 // MaxIdle does not follow MaxActive
		c.MaxWait = time.Second
	})
	check(err)
	defer pool.Close()
	fmt.Println(pool.Config().MaxActive, pool.Config().WhenExhausted)

	_, err = conn.NewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MaxWaiters = -1 })
	fmt.Println(err)
	// Output:
	// 20 block
	// ConnPool: MaxWaiters is negative; 0 turns it off
}

// Lines after ForConnections may change what it set. Once a dial has failed, the pool pauses before the next.
func ExampleConnPoolConfig_ForConnections() {
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{
		Make: func(context.Context) (*conn.Conn, error) { return nil, errors.New("connection refused") },
	}, func(c *conn.ConnPoolConfig) {
		c.ForConnections(20)
		c.MakeBackoff = time.Hour
	})
	defer pool.Close()

	for range 2 {
		fmt.Println(pool.Do(context.Background(), func(*conn.Conn) error { return nil }))
	}
	fmt.Println("dials:", pool.Stats().MakeFailed)
	// Output:
	// ConnPool: make: connection refused
	// ConnPool: backing off after a failed make: connection refused
	// dials: 1
}

// What the file leaves out keeps its default.
func ExampleConnPoolConfig_Apply() {
	var settings map[string]any
	check(json.Unmarshal([]byte(`{"maxActive": 4, "whenExhausted": "fail", "maxLifetime": "1m"}`), &settings))
	config := conn.DefaultConnPoolConfig()
	check(config.Apply(settings))

	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { *c = config })
	defer pool.Close()
	c := pool.Config()
	fmt.Println(c.MaxActive, c.WhenExhausted, c.MaxLifetime, c.MaxIdle)
	// Output: 4 fail 1m0s 8
}

// A hook in the factory replaces the bound one, and can use what is known only at run time.
func ExampleConnPoolFactory() {
	server := startServer()
	defer server.Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{
		Make: func(ctx context.Context) (*conn.Conn, error) {
			return conn.Dial(ctx, server.Addr().String())
		},
		Passivate: func(context.Context, *conn.Conn) error { return errors.New("in a transaction") },
		OnError:   func(err error) { fmt.Println(err) },
	})
	defer pool.Close()

	borrow(pool).Return()
	fmt.Println("idle:", pool.NumIdle())
	// Output:
	// ConnPool: passivate: in a transaction
	// idle: 0
}

func ExampleConnPoolLeak() {
	defer startServer().Close()
	leaks := make(chan conn.ConnPoolLeak, 1)
	pool := conn.MustNewConnPool(
		conn.ConnPoolFactory{OnLeak: func(leak conn.ConnPoolLeak) { leaks <- leak }},
		func(c *conn.ConnPoolConfig) { c.LeakAfter = time.Millisecond },
	)
	defer pool.Close()

	lease := borrow(pool)
	defer lease.Return()
	leak := <-leaks
	fmt.Println("the stack names the borrower:", strings.Contains(leak.Stack, "ExampleConnPoolLeak"))
	fmt.Println("the loan has ended:", lease.Ended())
	// Output:
	// the stack names the borrower: true
	// the loan has ended: false
}

func ExampleConnPool_Borrow() {
	defer startServer().Close()
	ctx := context.Background()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()

	lease, err := pool.Borrow(ctx)
	check(err)
	defer lease.Return()
	fmt.Println(lease.Value().Echo(ctx, "hello"))
	// Output: hello <nil>
}

func ExampleConnPool_Borrow_maxWait() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) {
		c.MaxActive, c.MaxWait = 1, time.Millisecond
	})
	defer pool.Close()
	only := borrow(pool)
	defer only.Return()

	_, err := pool.Borrow(context.Background())
	fmt.Println(errors.Is(err, conn.ErrConnPoolTimeout), errors.Is(err, conn.ErrConnPoolExhausted))
	// Output: true true
}

func ExampleConnPool_TryBorrow() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MaxActive = 1 })
	defer pool.Close()
	only := borrow(pool)
	defer only.Return()

	_, err := pool.TryBorrow(context.Background())
	fmt.Println(err)
	// Output: ConnPool: exhausted under MaxActive 1
}

// Get panics if make fails, so it suits buffers better than the connections here.
func ExampleConnPool_Get() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MaxActive = 1 })
	defer pool.Close()

	first, second := pool.Get(), pool.Get()
	defer first.Return()
	defer second.Return()
	fmt.Println("active:", pool.NumActive())
	// Output: active: 2
}

func ExampleConnPool_Do() {
	defer startServer().Close()
	ctx := context.Background()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()

	err := pool.Do(ctx, func(*conn.Conn) error { return errors.New("no such key") })
	fmt.Printf("%v; idle: %d\n", err, pool.NumIdle())

	err = pool.Do(ctx, func(*conn.Conn) error { return fmt.Errorf("bad frame: %w", conn.ErrConnPoolDiscard) })
	fmt.Printf("%v; idle: %d\n", err, pool.NumIdle())
	// Output:
	// no such key; idle: 1
	// bad frame: ConnPool: discard this object; idle: 0
}

func ExampleConnPool_Add() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MaxActive = 2 })
	defer pool.Close()

	for range 3 {
		err := pool.Add(context.Background())
		fmt.Println(pool.NumIdle(), err)
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
	// 2 ConnPool: exhausted under MaxActive 2
}

// A new pool is empty. Prepare fills it, and shows at the start whether the server can be reached.
func ExampleConnPool_Prepare() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MinIdle = 3 })
	defer pool.Close()

	fmt.Println("idle:", pool.NumIdle())
	check(pool.Prepare(context.Background()))
	fmt.Println("idle:", pool.NumIdle())
	// Output:
	// idle: 0
	// idle: 3
}

// With TimeBetweenEvictionRuns set, the pool makes such runs by itself.
func ExampleConnPool_Evict() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.TestWhileIdle = true })
	defer pool.Close()
	sound, broken := borrow(pool), borrow(pool)
	check(broken.Value().Close())
	sound.Return()
	broken.Return()

	fmt.Println("idle:", pool.NumIdle())
	check(pool.Evict())
	fmt.Println("idle:", pool.NumIdle())
	// Output:
	// idle: 2
	// idle: 1
}

func ExampleConnPool_Clear() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()
	lease := borrow(pool)
	check(pool.Add(context.Background()))

	pool.Clear()
	lease.Return()
	fmt.Println("destroyed:", pool.Stats().Destroyed, "idle:", pool.NumIdle())
	// Output: destroyed: 1 idle: 1
}

func ExampleConnPool_Retire() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()
	lease := borrow(pool)
	check(pool.Add(context.Background()))

	pool.Retire()
	lease.Return()
	fmt.Println("destroyed:", pool.Stats().Destroyed, "idle:", pool.NumIdle())
	// Output: destroyed: 2 idle: 0
}

func ExampleConnPool_Reconfigure() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{}, func(c *conn.ConnPoolConfig) { c.MinIdle = 4 })
	defer pool.Close()
	check(pool.Prepare(context.Background()))

	check(pool.Reconfigure(func(c *conn.ConnPoolConfig) { c.MinIdle, c.MaxIdle = 0, 1 }))
	fmt.Println("idle:", pool.NumIdle())

	fmt.Println(pool.Reconfigure(func(c *conn.ConnPoolConfig) { c.MaxIdle, c.LIFO = 5, false }))
	fmt.Println("MaxIdle:", pool.Config().MaxIdle)
	// Output:
	// idle: 1
	// ConnPool: LIFO cannot change once the pool exists
	// MaxIdle: 1
}

func ExampleConnPool_Stats() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()
	borrow(pool).Return()
	check(borrow(pool).Invalidate())
	lease := borrow(pool)
	defer lease.Return()

	s := pool.Stats()
	fmt.Printf("%d active, %d borrowed, %d made, %d invalidated\n", s.Active, s.Borrowed, s.Made, s.DestroyedInvalidated)
	// Output: 1 active, 3 borrowed, 2 made, 1 invalidated
}

func ExampleConnPool_Close() {
	defer startServer().Close()
	ctx := context.Background()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	lease := borrow(pool)
	defer lease.Return()

	check(pool.Close())
	_, err := pool.Borrow(ctx)
	fmt.Println(err)
	fmt.Println(lease.Value().Echo(ctx, "the loan goes on"))
	// Output:
	// ConnPool: closed
	// the loan goes on <nil>
}

func ExampleConnPool_Shutdown() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	lease := borrow(pool)

	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	fmt.Println("with a loan out:", pool.Shutdown(ctx))

	go lease.Return()
	fmt.Println("once it is back:", pool.Shutdown(context.Background()))
	// Output:
	// with a loan out: context deadline exceeded
	// once it is back: <nil>
}

// Only the first call ends a loan, so Return can be deferred whatever follows.
func ExampleConnPoolLease_Invalidate() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()
	lease := borrow(pool)
	defer lease.Return()

	fmt.Println(lease.Invalidate())
	fmt.Println(lease.Invalidate())
	// Output:
	// <nil>
	// ConnPool: lease has ended
}

// A connection that becomes a long subscription should not count against MaxActive.
func ExampleConnPoolLease_Detach() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	mine := borrow(pool).Detach()
	defer mine.Close()

	check(pool.Shutdown(context.Background()))
	fmt.Println(mine.Echo(context.Background(), "it outlives the pool"))
	// Output: it outlives the pool <nil>
}

func ExampleConnPoolLease_Ended() {
	defer startServer().Close()
	pool := conn.MustNewConnPool(conn.ConnPoolFactory{})
	defer pool.Close()
	lease := borrow(pool)
	copied := lease

	fmt.Println(copied.Ended())
	lease.Return()
	fmt.Println(copied.Ended())
	// Output:
	// false
	// true
}

// startServer runs an echo server, and points conn.Address at it.
func startServer() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	conn.Address = listener.Addr().String()
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer socket.Close()
				_, _ = io.Copy(socket, socket)
			}()
		}
	}()
	return listener
}

func borrow(pool *conn.ConnPool) conn.ConnPoolLease {
	lease, err := pool.Borrow(context.Background())
	check(err)
	return lease
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
