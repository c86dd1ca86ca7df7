// Package lookalike has a config of its own, and reaches a generated one without importing its package.
package lookalike

import (
	"time"

	"example.com/app/options"
)

type RedisPoolConfig struct {
	MaxActive, MaxIdle, WhenExhausted int
	MaxWait                           time.Duration
}

var (
	_ = RedisPoolConfig{MaxWait: 500}
	_ = options.Config{MaxWait: 500} // want `MaxWait is 500ns`
)
