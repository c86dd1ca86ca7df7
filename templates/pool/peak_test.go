package pool

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPeakIsTheMostObjectsThatExistedThoughNobodyLooked(t *testing.T) {
	inBothOrders(t, sized(4), func(t *testing.T, r *rig) {
		assert.Zero(t, r.Stats().Peak)
		r.fill(3)
		r.Clear()
		returnAll(r.borrowMany(2))
		assert.Equal(t, 3, r.Stats().Peak, "idle objects count")
		returnAll(append(r.borrowMany(4), r.get(), r.get()))
		require.NoError(t, r.Close())
		assert.Equal(t, 6, r.Stats().Peak, "and so do those past MaxActive")
	})
}

func TestPeakCountsNoObjectThatIsGoneOrWasNeverMade(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.detach(r.borrow())
		require.NoError(t, r.borrow().Invalidate())
		r.fill(1)
		r.once("activate", fails)
		r.borrow()
		r.once("make", fails)
		require.Error(t, r.borrowError())
		assert.Equal(t, 1, r.Stats().Peak)
	})
}

func TestPeakCountsAnObjectUntilItsDestroyEnds(t *testing.T) {
	withRig(t, destroyingInBackground(8, 1), func(t *testing.T, r *rig) {
		r.fill(2)
		r.always("destroy", r.takes(time.Minute))
		r.Clear()
		r.fill(1)
		pass(time.Hour)
		assert.Equal(t, 3, r.Stats().Peak)
	})
}
