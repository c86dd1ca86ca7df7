package found

import (
	"context"
	"time"

	"example.com/app/options"
	"example.com/app/pools"
)

func noMaintenance(ctx context.Context, n int) {
	p, _ := pools.NewConnPool(plain, func(c *config) {
		c.MinIdle = n // want `^maintenance is off, but is needed for MinIdle and TestWhileIdle; add "c.TimeBetweenEvictionRuns = 30 \* time.Second"$`
		c.TestWhileIdle = true
	})
	defer p.Close()

	prepared, _ := pools.NewConnPool(plain, func(c *config) {
		c.MinIdle = 2
		c.MinEvictableIdleTime = time.Minute // want `for MinEvictableIdleTime;`
	})
	prepared.Prepare(ctx)

	evicted, _ := pools.NewConnPool(plain, func(c *config) {
		c.MinIdle = 2 // want `for MinIdle;`
		c.TestWhileIdle = true
	})
	evicted.Evict()

	pools.NewConnPool(plain, func(c *config) {
		c.ForConnections(8)
		c.SoftMinEvictableIdleTime = time.Minute // want `for SoftMinEvictableIdleTime and NumTestsPerEvictionRun; write`
		c.NumTestsPerEvictionRun = -1
		c.TimeBetweenEvictionRuns = 0
	})
	pools.NewKeyedConnPool(perKey, func(c *keyed) {
		c.PerKey.MinIdle = 1 // want `add "c.PerKey.TimeBetweenEvictionRuns = `
	})
}

type Client struct {
	pool   *pools.ConnPool
	byHost map[string]*pools.ConnPool
}

func (*Client) open() (*pools.ConnPool, error) {
	return pools.NewConnPool(plain, func(c *config) { c.MinIdle = 2 }) // want `needed for MinIdle`
}

func NewClient() *Client {
	pool, _ := new(Client).open()
	return &Client{pool: pool}
}

func (c *Client) Add(host string) {
	c.byHost[host] = pools.MustNewConnPool(plain, func(c *config) { c.MinIdle = 2 }) // want `needed for MinIdle`
}

func (c *Client) Close() {
	shut(c.pool)
	for _, p := range c.byHost {
		shut(p)
	}
}

func shut(p interface{ Close() error }) {
	if p != nil {
		p.Close()
	}
}

func validateNeverRuns() {
	pools.NewConnPool(factory{
		Validate: pools.Ping, // want `^Validate never runs, as no setting asks for it; add the option "func\(c \*pools.ConnPoolConfig\) { c.TestOnBorrow = true }"$`
	})
	pools.NewConnPool(options.Factory(), func(o *config) { o.MaxWait = time.Second }) // want `; add "o.TestOnBorrow = true"$`
	pools.NewConnPool(options.Factory(), (*config).ForMemory)                         // want `add the option`

	var f pools.KeyedConnPoolFactory
	f.Validate = pools.Ping // want `KeyedConnPoolConfig\) { c.PerKey.TestOnBorrow = true }`
	pools.NewKeyedConnPool(f)

	checked := pools.CheckedPoolFactory{Validate: pools.Ping} // want `write "c.TestOnBorrow = true"`
	pools.NewCheckedPool(checked, func(c *pools.CheckedPoolConfig) { c.TestOnBorrow = false })

	// One line mends both traps, so there is one finding.
	pools.NewConnPool(options.Factory(), func(c *config) { c.TestWhileIdle = true }) // want `needed for TestWhileIdle`
}
