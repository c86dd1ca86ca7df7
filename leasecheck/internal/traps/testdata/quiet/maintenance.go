package quiet

import (
	"context"
	"time"

	"example.com/app/options"
	"example.com/app/pools"
)

func warm(c *config) { c.MinIdle = 2 }

func tested(c *config) { c.TestWhileIdle = true }

func maintained(period time.Duration) {
	pools.NewConnPool(plain, options.Maintained, tested)
	pools.NewConnPool(plain, warm, func(c *config) { c.ForConnections(8) })
	pools.NewConnPool(plain, warm, func(c *config) { c.TimeBetweenEvictionRuns = period })
	pools.NewConnPool(plain, warm, func(c *config) { c.TrimAfter = time.Minute })
	pools.NewConnPool(plain, func(c *config) { c.MinIdle, c.MinEvictableIdleTime, c.TestWhileIdle = 0, -1, false })
	pools.NewConnPool(plain, options.Maintained, func(c *config) { c.TimeBetweenEvictionRuns = 0 })
	pools.NewKeyedConnPool(perKey)
}

type server struct{ pool *pools.ConnPool }

func (s *server) start(ctx context.Context) { s.pool.Prepare(ctx) }

func sweep(p interface{ Evict() error }) { p.Evict() }

func must[T any](result T, _ error) T { return result }

func runByTheProgram(ctx context.Context) {
	_ = server{pools.MustNewConnPool(plain, warm)}
	must(pools.NewConnPool(plain, warm)).Prepare(ctx)
	go sweep(pools.MustNewConnPool(plain, tested))
	options.Start(pools.MustNewConnPool(plain, warm))
	pools.MustNewConnPool(plain, warm).Warm()
	pools.MustNewConnPool(plain, tested).Reconfigure(options.Maintained)
	pools.MustNewConnPool(plain, warm, func(c *config) { c.SoftMinEvictableIdleTime = time.Minute }).Evict()

	for _, p := range []*pools.ConnPool{pools.MustNewConnPool(plain, warm)} {
		p.Prepare(ctx)
	}
}

// Code that is out of sight may run these.

var Shared = pools.MustNewConnPool(plain, warm)

func Open() (*pools.ConnPool, error) { return pools.NewConnPool(plain, warm) }

func scheduled(schedule func(*pools.ConnPool)) { schedule(pools.MustNewConnPool(plain, warm, tested)) }

type embedder struct{ *pools.ConnPool }

type opener struct{}

func (opener) open() *pools.ConnPool { return pools.MustNewConnPool(plain, warm) }

func named() (p *pools.ConnPool) {
	p = pools.MustNewConnPool(plain, warm)
	return
}

func outOfSight(ctx context.Context, out chan *pools.ConnPool, o interface{ open() *pools.ConnPool }) {
	out <- pools.MustNewConnPool(plain, warm)
	embedder{pools.MustNewConnPool(plain, warm)}.Prepare(ctx)
	o.open().Prepare(ctx)
}

const debug = false

func validated(given factory, on bool) {
	f := factory{Validate: pools.Ping}
	pools.NewConnPool(f, func(c *config) { c.TestOnBorrow = true })
	pools.NewConnPool(f, func(c *config) { c.TestOnReturn = on })
	pools.NewConnPool(f, func(c *config) { c.TestOnCreate = debug })
	pools.NewConnPool(f, func(c *config) { c.ForConnections(8) })
	pools.NewConnPool(f, options.Maintained, tested)
	pools.MustNewConnPool(f, tested).Evict()
	pools.MustNewConnPool(f).Reconfigure(func(c *config) { c.TestOnBorrow = true })
	pools.NewConnPool(options.Factory(), func(c *config) { c.TestOnBorrow = false })
	pools.NewCheckedPool(pools.CheckedPoolFactory{Validate: pools.Ping})
	pools.NewConnPool(factory{Validate: nil})
	pools.NewConnPool(given)
}
