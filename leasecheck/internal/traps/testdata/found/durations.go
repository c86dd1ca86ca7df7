package found

import (
	"time"

	"example.com/app/options"
	"example.com/app/pools"
)

const (
	untyped               = 500
	typed   time.Duration = 30
)

func bare(p *pools.ConnPool, c *config, k *keyed, outer struct{ *config }) {
	c.MaxWait = 500                       // want `^MaxWait is 500ns, as a bare number counts nanoseconds; give a unit, as in "c.MaxWait = 500 \* time.Millisecond"$`
	c.MaxWait = untyped                   // want `"c.MaxWait = untyped \* time.Millisecond"`
	c.MaxWait = typed                     // want `MaxWait is 30ns`
	c.MaxWait = time.Duration(500)        // want `MaxWait is 500ns`
	c.MaxWait = options.Millis + 1        // want `"c.MaxWait = \(options.Millis \+ 1\) \* time.Millisecond"`
	c.MaxIdle, c.TrimAfter = 5, 30*60_000 // want `TrimAfter is 1.8ms`
	k.PerKey.MaxLifetime = 60             // want `"k.PerKey.MaxLifetime = 60 `
	outer.HookTimeout = 1                 // want `HookTimeout is 1ns`

	_ = []*config{{MakeTimeout: 5000}}                   // want `"MakeTimeout: 5000 \* time.Millisecond"`
	_ = options.WithWait(500)                            // want `MaxWait is 500ns, .* "500 \* time.Millisecond"`
	p.Reconfigure(func(c *config) { c.LeakAfter = 100 }) // want `LeakAfter is 100ns`
}
