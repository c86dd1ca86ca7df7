//go:build stepped

package pool

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// This runs under TestInterleavings, whose stand-in for the mutex counts.
func TestInterleavedMakesAndLoansSeldomTakeTheMutex(t *testing.T) {
	hook := func(context.Context, *bound.Thing) error { return nil }
	for name, edit := range map[string]func(*api.ThingPoolConfig){
		"LIFO":               func(*api.ThingPoolConfig) {},
		"FIFO":               func(c *api.ThingPoolConfig) { c.LIFO = false },
		"LIFO, over MaxIdle": func(c *api.ThingPoolConfig) { c.MaxIdle = 100 },
		"FIFO, over MaxIdle": func(c *api.ThingPoolConfig) { c.MaxIdle, c.LIFO = 100, false },
		"hooks and ages": func(c *api.ThingPoolConfig) {
			c.TestOnBorrow, c.TestOnReturn, c.MaxLifetime, c.MaxWait = true, true, 1<<60, 1<<60
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := MustNewThingPool(api.ThingPoolFactory{Validate: hook}, func(c *api.ThingPoolConfig) { c.MaxActive, c.MaxIdle = 1000, 1000 }, edit)
			leases := make([]ThingPoolLease, 1000)
			borrow := func() {
				for i := range leases {
					var err error
					leases[i], err = p.Borrow(t.Context())
					require.NoError(t, err)
				}
			}
			borrow()
			leases = leases[:p.Config().MaxIdle] // the rest stay on loan
			for range 100 {
				for _, lease := range leases {
					lease.Return()
				}
				borrow()
			}
			locks := any(&p.group.mu).(*stepped.Mutex).Locks
			t.Logf("%d locks", locks)
			assert.LessOrEqual(t, locks, 24)
			assert.EqualValues(t, 1000, p.Stats().Made)
		})
	}
}
