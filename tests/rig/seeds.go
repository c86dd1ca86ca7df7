package rig

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// EachSeed runs a randomised test with the seeds from 1 to quick, or a
// quarter of them under -short. POOLGEN_SOAK gives it fresh seeds for a duration
// instead. POOLGEN_SEED gives it one seed: once, or for the whole of a soak.
func EachSeed(t *testing.T, quick uint64, test func(seed uint64)) {
	t.Helper()
	if testing.Short() {
		quick = (quick + 3) / 4
	}
	seed, stride, runs := uint64(1), uint64(1), uint64(0)
	more := func() bool { return runs < quick }

	if text := os.Getenv("POOLGEN_SOAK"); text != "" {
		soak, err := time.ParseDuration(text)
		require.NoError(t, err, "POOLGEN_SOAK must be a duration, such as 10m")
		end := time.Now().Add(soak)
		seed, more = uint64(rand.Uint32())+1, func() bool { return runs == 0 || time.Now().Before(end) }
	}
	if text := os.Getenv("POOLGEN_SEED"); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		require.NoError(t, err, "POOLGEN_SEED must be a seed that a test has printed")
		stride, quick = 0, 1
	}

	folder, err := os.Getwd() // go test runs a suite in its own folder
	require.NoError(t, err)
	suite := "./tests/" + filepath.Base(folder)

	t.Logf("first seed: %d", seed)
	passed := false
	defer func() { // deferred, as a hang ends in synctest's panic
		if !passed {
			t.Logf("replay with: POOLGEN_SEED=%d go test -race %s -run '^%s$'", seed, suite, t.Name())
		}
	}()
	for ; more(); seed, runs = seed+stride, runs+1 {
		if test(seed); t.Failed() {
			return
		}
	}
	passed = true
	t.Logf("%d runs passed", runs)
}

// ByRace chooses an amount of work: less under the race detector, which slows it down.
func ByRace[T any](with, without T) T {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return with
	}
	return without
}

// Dice gives a number from 0 to n-1.
type Dice func(n int) int

// Seeded returns one of a seed's independent streams, for one goroutine at a time.
func Seeded(seed uint64, stream int) Dice {
	return rand.New(rand.NewPCG(seed, uint64(stream))).IntN
}

// OneIn is true once in n throws, on average.
func (d Dice) OneIn(n int) bool { return d(n) == n-1 }

// OneOf draws one of the values.
func OneOf[T any](d Dice, values ...T) T { return values[d(len(values))] }
