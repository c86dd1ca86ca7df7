// Package options is read through facts.
package options

import (
	"context"
	"time"

	"example.com/app/pools"
)

type (
	Config = pools.ConnPoolConfig
	Option func(*Config)
)

func Large(config *Config) { setActive(config, 100) }

func setActive(c *Config, n int) { c.MaxActive = n }

func WithActive(n int) Option { return func(o *Config) { setActive(o, n) } }

func WithIdle(n int) Option { return Option(func(o *Config) { o.MaxIdle = n }) }

func WithWait(wait time.Duration) Option { return func(o *Config) { o.MaxWait = wait } }

func WithWaitMillis(wait time.Duration) Option {
	return func(o *Config) { o.MaxWait = wait * time.Millisecond }
}

func Maintained(c *Config) {
	c.MinIdle = 2
	c.TimeBetweenEvictionRuns = time.Minute
}

func Base() Config {
	config := pools.DefaultConnPoolConfig()
	config.MaxWait = time.Second
	return config
}

func Factory() pools.ConnPoolFactory { return pools.ConnPoolFactory{Validate: pools.Ping} }

func Start(p *pools.ConnPool) { _ = p.Prepare(context.Background()) }

const (
	Millis = 250
	Short  = 5 * time.Millisecond
)

var Current = pools.DefaultConnPoolConfig()
