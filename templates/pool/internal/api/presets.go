//go:build go1.22

package api

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// ForConnections sets up a pool of at most size connections. It leaves the other fields alone, and later lines may
// change any of these. If they lower MaxLifetime below a minute, they must lower its jitter too.
// Destroys then run in the background, so end the program with Shutdown, as Close does not wait for them.
//
//	MaxActive, MaxIdle        size
//	MaxWait, MakeTimeout      5 seconds
//	HookTimeout               1 second
//	TestOnBorrow              false
//	TestAfterIdle             1 second
//	MaxIdleTime               3 minutes
//	MaxLifetime               30 minutes
//	MaxLifetimeJitter         1 minute
//	MakeBackoff               1 second
//	BackgroundDestroys        size, and at least 8
//	TimeBetweenEvictionRuns   5 seconds
func (c *ThingPoolConfig) ForConnections(size int) {
	c.MaxActive = size
	c.MaxIdle = size

	c.MaxWait = 5 * time.Second
	c.MakeTimeout = 5 * time.Second
	c.HookTimeout = time.Second

	// A connection that has just worked is not worth a round trip.
	c.TestOnBorrow = false
	c.TestAfterIdle = time.Second

	// Some load balancers drop a connection in silence once it has been idle for four minutes.
	c.MaxIdleTime = 3 * time.Minute
	c.MaxLifetime = 30 * time.Minute
	c.MaxLifetimeJitter = time.Minute

	const fewestDestroys = 8 // as size may be zero, or negative for no cap

	c.MakeBackoff = time.Second
	c.BackgroundDestroys = minmax.Max(size, fewestDestroys)
	c.TimeBetweenEvictionRuns = 5 * time.Second
}

// ForMemory sets up a pool of plain memory, such as buffers, that follows demand. It keeps all that come back, and
// destroys those that have had no loan for 10 to 20 seconds. It leaves the other fields alone.
//
//	MaxActive, MaxIdle   no cap
//	TrimAfter            10 seconds
func (c *ThingPoolConfig) ForMemory() {
	c.MaxActive = -1
	c.MaxIdle = -1
	c.TrimAfter = 10 * time.Second
}
