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

func TestAFindingIsWhatTheWholeIntervalShows(t *testing.T) {
	for ratio, want := range map[Ratio]Finding{
		{Center: 1.04, Lo: 1.03, Hi: 1.05}:     Level,
		{Center: 0.96, Lo: 0.95, Hi: 0.97}:     Level,
		{Center: 1, Lo: 0.92, Hi: 1.09}:        Level,
		{Center: 1.06, Lo: 1.01, Hi: 1.1}:      Above,
		{Center: 8, Lo: 2, Hi: 30}:             Above,
		{Center: 0.94, Lo: 0.9, Hi: 0.99}:      Below,
		{Center: 1, Lo: 0.39, Hi: 1.35}:        Inconclusive,
		{Center: 1.5, Lo: 0.9, Hi: 2}:          Inconclusive,
		{Center: 1.02, Lo: 1.01, Hi: 1.4}:      Inconclusive,
		{Center: 1, Lo: 0.9, Hi: 1}:            Inconclusive,
		{Center: 8, Lo: 8, Hi: 8, Rough: true}: Inconclusive,
		{Center: 1, Lo: 1, Hi: 1, Rough: true}: Inconclusive,
	} {
		assert.Equal(t, want, ratio.Finding(), ratio)
	}
}

func TestFewestRoundsAreThoseThatAnIntervalTakes(t *testing.T) {
	var r Results
	for rounds := 1; rounds <= FewestRounds; rounds++ {
		r.Add(Cell{}, timed(1))
		rough := rounds < FewestRounds
		assert.Equal(t, rough, r.Rough(), rounds)
		assert.Equal(t, Ratio{Center: 1, Lo: 1, Hi: 1, Rough: rough}, r.Ratio(Cell{}, Cell{}, "ns/op"), rounds)
	}
}

func TestAFigureThatSomeRoundLacksIsNotHad(t *testing.T) {
	var r Results
	r.Add(Cell{}, timed(1))
	assert.True(t, r.Has(Cell{}, "ns/op"))
	r.Add(Cell{}, new(benchfmt.Result))
	assert.False(t, r.Has(Cell{}, "ns/op"))
}

func TestMachineGivesTheProcessorsThatTheRunsHad(t *testing.T) {
	for want, names := range map[string][]string{
		"1":      {"Pool/impl=cond-broadcast"},
		"48":     {"Pool/impl=cond-48", "Pool/impl=new-48"},
		"3 or 1": {"Pool/workload=clients-32/maxactive=4-3", "Pool/workload=clients-32/maxactive=4"},
	} {
		var r Results
		for _, name := range names {
			run := &benchfmt.Result{Name: benchfmt.Name(name)}
			run.SetConfig("goos", "plan9")
			run.SetConfig("goarch", "arm")
			r.Add(Cell{}, run)
		}
		assert.Equal(t, "plan9/arm, GOMAXPROCS "+want, r.Machine())
	}
}

func TestOnlyTheFlagsThatSkewTimesAreDropped(t *testing.T) {
	skewing := []string{
		"-race", "--race=true", "-msan", "-asan", "-cover", "-covermode=atomic", "-coverpkg=./...", "-coverprofile=c.out",
		"-gcflags=-N", "-gcflags=all=-l", "'-gcflags=all=-N -l'", `"-gcflags=-B -l"`, "-gcflags=-d=checkptr",
	}
	harmless := []string{
		"-mod=vendor", "-tags=race,cover", "-trimpath", "-gcflags=-l=4", "-gcflags=-lang=go1.22", "'-ldflags=-s -w'",
		"-gcflags=example.com/a-l=-B",
	}
	kept, dropped := splitGoflags(strings.Join(skewing, " ") + "\t" + strings.Join(harmless, "  ") + "\n")
	assert.Equal(t, skewing, dropped)
	assert.Equal(t, harmless, kept)
}
