package stepped

import (
	"cmp"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Search explores a scenario of the engine, with as many preemptions as POOLGEN_PREEMPTIONS
// allows. setUp also gives a check that runs after the trial's own.
func Search(t *testing.T, setUp func(*testing.T) (trial Trial, atRest func())) {
	preemptions, err := strconv.Atoi(cmp.Or(os.Getenv("POOLGEN_PREEMPTIONS"), "2"))
	require.NoError(t, err, "POOLGEN_PREEMPTIONS")
	schedules := Explore(t, preemptions, func(t *testing.T) Trial {
		trial, atRest := setUp(t)
		return Trial{Threads: trial.Threads, WholeLocks: trial.WholeLocks, Check: func() {
			if trial.Check != nil {
				trial.Check()
			}
			atRest()
		}}
	})
	require.Greater(t, schedules, 20, "the engine is not built on the stepped types; run TestInterleavings")
	t.Logf("%d schedules", schedules)
}
