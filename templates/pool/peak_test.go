package pool

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPeakIsTheMostObjectsThatExistedThoughNobodyLooked(t *testing.T) {
	InBothOrders(t, Sized(4), func(t *testing.T, r *Rig) {
		assert.Zero(t, r.Stats().Peak)
		r.Fill(3)
		r.Clear()
		ReturnAll(r.BorrowMany(2))
		assert.Equal(t, 3, r.Stats().Peak, "idle objects count")
		ReturnAll(append(r.BorrowMany(4), r.TrackedGet(), r.TrackedGet()))
		require.NoError(t, r.Close())
		assert.Equal(t, 6, r.Stats().Peak, "and so do those past MaxActive")
	})
}

func TestPeakCountsNoObjectThatIsGoneOrWasNeverMade(t *testing.T) {
	Run(t, Defaults, func(t *testing.T, r *Rig) {
		r.Detach(r.MustBorrow())
		require.NoError(t, r.MustBorrow().Invalidate())
		r.Fill(1)
		r.Once("activate", Fails)
		r.MustBorrow()
		r.Once("make", Fails)
		require.Error(t, r.BorrowError())
		assert.Equal(t, 1, r.Stats().Peak)
	})
}

func TestPeakCountsAnObjectUntilItsDestroyEnds(t *testing.T) {
	Run(t, DestroyingInBackground(8, 1), func(t *testing.T, r *Rig) {
		r.Fill(2)
		r.Always("destroy", r.Takes(time.Minute))
		r.Clear()
		r.Fill(1)
		Pass(time.Hour)
		assert.Equal(t, 3, r.Stats().Peak)
	})
}
