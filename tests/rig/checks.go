package rig

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/thing"
)

// AssertEnded tries all that can be done with a lease.
func AssertEnded(t *testing.T, lease thing.ThingPoolLease) {
	t.Helper()
	assert.True(t, lease.Ended())
	lease.Return()
	assert.ErrorIs(t, lease.Invalidate(), thing.ErrThingPoolReturned)
	assert.Panics(t, func() { lease.Value() })
	assert.Panics(t, func() { lease.Detach() })
}

// GoroutinesInThePool gives the stacks of those that run a pool's code, or that a pool started.
func GoroutinesInThePool() []string {
	synctest.Wait()
	dump := make([]byte, 1<<20)
	stacks := strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")
	return slices.DeleteFunc(stacks, func(stack string) bool {
		return !strings.Contains(stack, "(*ThingPool)") && !strings.Contains(stack, "Tracker).run") // a caller's, or its own
	})
}
