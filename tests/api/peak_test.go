package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
)

func TestPeakIsTheMostObjectsThatExistedThoughNobodyLooked(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(4), func(t *testing.T, r *rig.Rig) {
		assert.Zero(t, r.Stats().Peak)
		r.Fill(3)
		r.Clear()
		rig.ReturnAll(r.BorrowMany(2))
		assert.Equal(t, 3, r.Stats().Peak, "idle objects count")
		rig.ReturnAll(append(r.BorrowMany(4), r.TrackedGet(), r.TrackedGet()))
		require.NoError(t, r.Close())
		assert.Equal(t, 6, r.Stats().Peak, "and so do those past MaxActive")
	})
}

func TestPeakCountsNoObjectThatIsGoneOrWasNeverMade(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Detach(r.MustBorrow())
		require.NoError(t, r.MustBorrow().Invalidate())
		r.Fill(1)
		r.Once("activate", rig.Fails)
		r.MustBorrow()
		r.Once("make", rig.Fails)
		require.Error(t, r.BorrowError())
		assert.Equal(t, 1, r.Stats().Peak)
	})
}

func TestPeakCountsAnObjectUntilItsDestroyEnds(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(8, 1), func(t *testing.T, r *rig.Rig) {
		r.Fill(2)
		r.Always("destroy", r.Takes(time.Minute))
		r.Clear()
		r.Fill(1)
		rig.Pass(time.Hour)
		assert.Equal(t, 3, r.Stats().Peak)
	})
}
