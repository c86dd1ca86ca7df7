package measure

import (
	"errors"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"
)

func timed(nanoseconds float64) *benchfmt.Result {
	return &benchfmt.Result{Values: []benchfmt.Value{{Value: nanoseconds, Unit: "ns/op"}}}
}

func TestInterleaveLetsEachCellOfAGroupGoFirstInTurn(t *testing.T) {
	var order, progress strings.Builder
	groups := [][]Cell{{{"x", "a"}, {"x", "b"}, {"x", "c"}}, {{"y", "D"}, {"y", "E"}}}
	_, err := Interleave(groups, 3, log.New(&progress, "", 0), func(c Cell) (*benchfmt.Result, error) {
		order.WriteString(c.Impl)
		return timed(1), nil
	})
	require.NoError(t, err)
	assert.Equal(t, "abcDE"+"bcaED"+"cabDE", order.String())
	assert.Contains(t, progress.String(), "Round 3 of 3: 5 runs, about")
}

func TestInterleaveStopsAtTheFirstFailure(t *testing.T) {
	runs, failure := 0, errors.New("failed")
	_, err := Interleave([][]Cell{{{"x", "a"}, {"x", "b"}}}, 3, log.New(t.Output(), "", 0), func(Cell) (*benchfmt.Result, error) {
		runs++
		return nil, failure
	})
	require.ErrorIs(t, err, failure)
	assert.Equal(t, 1, runs)
}

func ratioOf(base, other []float64) Ratio {
	var r Results
	for round := range base {
		r.Add(Cell{Impl: "base"}, timed(base[round]))
		r.Add(Cell{Impl: "other"}, timed(other[round]))
	}
	return r.Ratio(Cell{Impl: "other"}, Cell{Impl: "base"}, "ns/op")
}

func TestRatioCancelsDriftBetweenRounds(t *testing.T) {
	assert.Equal(t, Ratio{Center: 1.5, Lo: 1.5, Hi: 1.5}, ratioOf([]float64{60, 10, 50, 20, 40, 30}, []float64{90, 15, 75, 30, 60, 45}))
}

func TestRatioOfFewRoundsGivesTheirRange(t *testing.T) {
	assert.Equal(t, Ratio{Center: 3, Lo: 2, Hi: 5, Rough: true}, ratioOf([]float64{1, 1, 1}, []float64{5, 2, 3}))
}

func TestRatioIsLevelWithinTheNoiseOrTheTie(t *testing.T) {
	for ratio, level := range map[Ratio]bool{
		{Center: 1.5, Lo: 0.9, Hi: 2}:      true,
		{Center: 1.04, Lo: 1.03, Hi: 1.05}: true,
		{Center: 0.96, Lo: 0.95, Hi: 0.97}: true,
		{Center: 1.06, Lo: 1.01, Hi: 1.1}:  false,
		{Center: 0.94, Lo: 0.9, Hi: 0.99}:  false,
	} {
		assert.Equal(t, level, ratio.Level(), ratio)
	}
}
