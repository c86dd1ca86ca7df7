package quiet

import (
	"encoding/json"
	"flag"

	"example.com/app/options"
	"example.com/app/pools"
)

func sound(n int) {
	pools.NewConnPool(plain)
	pools.NewConnPool(plain, (*config).ForMemory)
	pools.NewConnPool(plain, func(*config) {}, nil)
	pools.NewConnPool(plain, func(c *config) { c.MaxActive = 8 })
	pools.NewConnPool(plain, func(c *config) { c.MaxActive = n })
	pools.NewConnPool(plain, func(c *config) { c.MaxActive, c.MaxIdle = 50, 8 })
	pools.NewConnPool(plain, func(c *config) { c.MaxActive = 50; c.MaxIdle = c.MaxActive })
	pools.NewConnPool(plain, func(c *config) { c.ForConnections(10); c.MaxActive = 50 })
	pools.NewConnPool(plain, func(c *config) { c.ForConnections(n); c.MinIdle = 20 })
	pools.NewConnPool(plain, func(c *config) { c.ForMemory(); c.MinIdle = 20 })
	pools.NewConnPool(plain, options.Large, options.WithIdle(n))
	pools.NewConnPool(plain, options.Large, options.WithActive(4))
	pools.NewConnPool(plain, options.Maintained, options.WithActive(0))
	pools.NewConnPool(plain, options.Large, func(c *config) { *c = pools.DefaultConnPoolConfig() })
	pools.NewKeyedConnPool(perKey, func(c *keyed) { c.MaxTotal, c.PerKey.MaxActive = 8, -1 })
	pools.NewKeyedConnPool(perKey, func(c *keyed) { c.MaxTotal = 8; c.PerKey = options.Base(); c.PerKey.MaxActive = 9 })

	p, _ := pools.NewConnPool(plain, options.Large)
	p.Reconfigure(options.WithIdle(n))
}

func unreadable(given config, option options.Option, more []func(*config), data []byte, table map[string]any) {
	pools.NewConnPool(plain, options.Large, option)
	pools.NewConnPool(plain, append(more, options.Large)...)
	pools.NewConnPool(plain, func(c *config) { *c = given }, options.Large)
	pools.NewConnPool(plain, func(c *config) { *c = options.Current }, options.Large)
	pools.NewConnPool(plain, options.Large, func(c *config) { option(c) })
	pools.NewConnPool(plain, options.Large, func(c *config) { c.Apply(table) })
	pools.NewConnPool(plain, options.Large, func(c *config) { json.Unmarshal(data, c) })
	pools.NewConnPool(plain, options.Large, func(c *config) { alias := c; alias.MaxIdle = 100 })
	pools.NewConnPool(plain, options.Large, func(c *config) { set := c.ForConnections; set(100) })
	pools.NewConnPool(plain, options.Large, func(c *config) { c.MaxIdle++ })
	pools.NewConnPool(plain, func(c *config) { c = new(config); c.MaxActive = 50 })
	pools.NewConnPool(plain, func(c *config) { defer options.WithActive(4)(c); c.MaxActive = 50 })
	pools.NewConnPool(plain, options.Large, circular)
	pools.NewKeyedConnPool(perKey, func(c *keyed) { c.Apply(table); c.PerKey.MaxActive = 50 })
	pools.NewConnPool(both())
}

func both() (factory, func(*config)) { return plain, nil }

func circular(c *config) { circular(c) }

func either(small bool) options.Option {
	if small {
		return options.WithActive(4)
	}
	return options.Large
}

func atMostFour(n int) options.Option {
	n = min(n, 4)
	return options.WithActive(n)
}

func conditional(small bool) {
	pools.NewConnPool(plain, either(small))
	pools.NewConnPool(plain, atMostFour(50))
	pools.NewConnPool(plain, options.Large, func(c *config) {
		if !small {
			c.MaxIdle = 100
		}
	})
	pools.NewConnPool(plain, func(c *config) {
		if small {
			return
		}
		c.MaxActive = 50
	})
	pools.NewConnPool(plain, func(c *config) {
		if small {
			goto done
		}
		c.MaxActive = 50
	done:
	})
}

func variablesThatChange() {
	size := 50
	flag.IntVar(&size, "size", 4, "")
	pools.NewConnPool(plain, options.WithActive(size))

	flagged := options.Base()
	flagged.MaxActive = 50
	flag.IntVar(&flagged.MaxIdle, "idle", 50, "")
	pools.NewConnPool(plain, func(c *config) { *c = flagged })

	late := options.Base()
	late.MaxActive = 50
	option := func(c *config) { *c = late }
	late.MaxIdle = 50
	pools.NewConnPool(plain, option)

	replaced := options.Large
	replaced = options.WithActive(4)
	pools.NewConnPool(plain, replaced)
}
