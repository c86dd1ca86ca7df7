package api

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestForConnectionsGivesAConfigThatIsAcceptedAtAnySize(t *testing.T) {
	for _, size := range []int{-1, 0, 1, 500} {
		p, err := thing.NewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.ForConnections(size) })
		require.NoError(t, err)

		assert.Equal(t, []int{size, size}, []int{p.Config().MaxActive, p.Config().MaxIdle})
		assert.NoError(t, p.Close())
	}
}

func TestForConnectionsValidatesOnlyAfterAPauseAndKeepsMinIdle(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.TestOnBorrow, c.MinIdle = true, 2
		c.ForConnections(20)
	}, func(t *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(20))
		r.MustBorrow().Return()
		assert.Empty(t, r.CallsOf("validate"))
		r.WantCounts(0, 20, 0)

		rig.Pass(time.Minute)
		r.MustBorrow().Return()
		assert.Len(t, r.CallsOf("validate"), 1)

		rig.Pass(11 * time.Minute)
		r.WantCounts(0, 2, 0)
	})
}

func TestForMemorySetsThreeFieldsAndLeavesTheOthersAlone(t *testing.T) {
	var unusual thing.ThingPoolConfig
	for _, field := range reflect.ValueOf(&unusual).Elem().Fields() {
		if field.Kind() == reflect.Bool {
			field.SetBool(true)
		} else {
			field.SetInt(2)
		}
	}

	for _, config := range []thing.ThingPoolConfig{{}, thing.DefaultThingPoolConfig(), unusual} {
		want := config
		want.MaxActive, want.MaxIdle, want.TrimAfter = -1, -1, 10*time.Second

		config.ForMemory()
		assert.Equal(t, want, config)
	}
}
