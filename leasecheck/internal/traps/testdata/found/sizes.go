package found

import (
	"log"
	"time"

	"example.com/app/options"
	"example.com/app/pools"
)

func idleLeftBehind() {
	pools.NewConnPool(plain, func(cfg *config) {
		cfg.MaxActive = 50 // want `^MaxActive is 50 but MaxIdle is left at 8, so the other objects are destroyed on return and made again; add "cfg.MaxIdle = 50"$`
	})
	pools.MustNewConnPool(plain, func(c *config) {
		c.MaxActive = -1 // want `^MaxActive has no limit but MaxIdle is left at 8, .*; add "c.MaxIdle = -1", or the number to keep$`
	})
	pools.NewKeyedConnPool(perKey, func(k *keyed) {
		k.MaxTotal, k.PerKey.MaxActive = 64, 9 // want `add "k.PerKey.MaxIdle = 9"`
	})
	pools.NewConnPool(plain, func(c *config) {
		*c = config{MaxActive: 4} // want `MaxIdle is left at 0, .*; add "MaxIdle: 4"`
	})
}

func besideWhatCannotBeRead(wait time.Duration) {
	pools.NewConnPool(plain, func(c *config) {
		c.MaxActive = 50 // want `MaxActive is 50`
		if wait > 0 {
			c.MaxWait = wait
		}
		log.Print(c.MaxIdle, *c)
	})

	p, _ := pools.NewConnPool(plain, options.Large) // want `MaxActive is 100`
	p.Reconfigure(func(c *config) { c.MaxWait = wait })
}

func large(own *config) { own.MaxActive = 20 }

var largeOption = func(c *config) { c.MaxActive = 21 }

type tuner struct{}

func (tuner) tune(c *config) { c.MaxActive = 22 }

func throughFunctions() {
	pools.NewConnPool(plain, large)                  // want `add "own.MaxIdle = 20"`
	pools.NewConnPool(plain, largeOption)            // want `add "c.MaxIdle = 21"`
	pools.NewConnPool(plain, tuner{}.tune)           // want `add "c.MaxIdle = 22"`
	pools.NewConnPool(plain, options.Large)          // want `add "config.MaxIdle = 100"`
	pools.NewConnPool(plain, options.WithActive(30)) // want `add "o.MaxIdle = 30"`
	pools.NewConnPool(plain, func(c *config) {
		options.WithActive(31)(c) // want `add "c.MaxIdle = 31"`
	})
	pools.NewKeyedConnPool(perKey, func(c *keyed) {
		large(&c.PerKey) // want `add "c.PerKey.MaxIdle = 20"`
	})
}

func throughVariables() {
	workers := 16
	settings := options.Base()
	settings.MaxActive = 2 * workers // want `add "settings.MaxIdle = 32"`
	pools.NewConnPool(plain, func(c *config) { *c = settings })
}

func minIdleOutOfReach() {
	pools.NewConnPool(plain, options.Maintained, func(c *config) {
		c.MinIdle = 10 // want `^MinIdle 10 is above MaxActive 8 and MaxIdle 8, so top-up never reaches it; lower it, or add "c.MaxActive, c.MaxIdle = 10, 10"$`
	})
	pools.NewConnPool(plain, func(c *config) {
		c.ForConnections(4)
		c.MaxActive = -1
		c.MinIdle = 5 // want `above MaxIdle 4, .* write "c.MaxIdle = 5"`
	})
	pools.NewKeyedConnPool(perKey, func(c *keyed) {
		c.MaxTotal = 4
		c.PerKey.ForConnections(8)
		c.PerKey.MinIdle = 5 // want `above MaxTotal 4, .* write "c.MaxTotal = 5"`
	})

	// One line mends both traps, so there is one finding.
	pools.NewConnPool(plain, options.Maintained, func(c *config) {
		c.MaxActive = 50 // want `add "c.MaxIdle = 50"`
		c.MinIdle = 10
	})
}
