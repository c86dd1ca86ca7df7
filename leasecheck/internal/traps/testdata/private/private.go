// Package private gets scratchPool and keyedScratchPool.
package private

var scratch = mustNewScratchPool(scratchPoolFactory{}, func(c *scratchPoolConfig) {
	c.MaxActive = 64 // want `MaxActive is 64 but`
})

var memory = mustNewScratchPool(scratchPoolFactory{}, (*scratchPoolConfig).ForMemory)

var sizes, _ = newKeyedScratchPool(keyedScratchPoolFactory{}, func(c *keyedScratchPoolConfig) {
	c.PerKey.TestWhileIdle = true // want `needed for TestWhileIdle`
})

func (p *scratchPool) size() int { return p.NumIdle() }

func (p *scratchPool) sweep() { _ = p.Evict() }

func ownMethods() {
	mustNewScratchPool(scratchPoolFactory{}, func(c *scratchPoolConfig) { c.TestWhileIdle = true }).sweep()
	mustNewScratchPool(scratchPoolFactory{}, func(c *scratchPoolConfig) { c.TestWhileIdle = true }).size() // want `needed for TestWhileIdle`
}

// It has a constructor's signature, and an option of its own.
func newRoomyPool(f scratchPoolFactory, options ...func(*scratchPoolConfig)) (*scratchPool, error) {
	return newScratchPool(f, append(options, func(c *scratchPoolConfig) { c.MaxIdle = c.MaxActive })...)
}

var roomy, _ = newRoomyPool(scratchPoolFactory{}, func(c *scratchPoolConfig) { c.MaxActive = 64 })
