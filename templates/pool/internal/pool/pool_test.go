package pool

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

func TestPoolWithNoWayToMakeAnObjectIsRefused(t *testing.T) {
	_, err := Open(api.ThingPoolFactory{}, 0)
	assert.ErrorContains(t, err, "ThingPoolFactory.Make")

	p, err := Open(api.ThingPoolFactory{Make: func(context.Context) (*bound.Thing, error) { return &bound.Thing{ID: 5}, nil }}, 0)
	require.NoError(t, err)
	lease := p.Get()
	lease.Value().Data = 7
	lease.Return()
	assert.Equal(t, &bound.Thing{ID: 5, Data: 7}, p.Get().Value(), "reset is not bound") //poolgen:ignore it stays on loan
}
