package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSelectPicksByNameSeriesAndSuite(t *testing.T) {
	picked, err := Select([]string{"memory", "waiters", "fifo", "waiters-64"}, nil)
	require.NoError(t, err)
	var names []string
	for _, w := range picked {
		names = append(names, w.Name)
	}
	assert.Equal(t, []string{"fifo", "waiters-64", "waiters-256", "waiters-1000", "waiters-10000", "footprint", "footprint-1", "footprint-keyed"}, names)
}

func TestSelectKeepsPoolgenAndTheRivalsThatCanDoTheWork(t *testing.T) {
	picked, err := Select([]string{"serial", "parallel", "fifo"}, []string{Puddle})
	require.NoError(t, err)
	require.Len(t, picked, 3)
	assert.Equal(t, []string{Poolgen, Puddle}, picked[0].Pools)
	assert.Equal(t, []string{Poolgen, Puddle}, picked[1].Pools)
	assert.Equal(t, []string{Poolgen}, picked[2].Pools)
}

func TestSelectRefusesNamesThatPickNothing(t *testing.T) {
	_, err := Select([]string{"serial", "cereal"}, nil)
	require.ErrorContains(t, err, `"cereal"`)
	_, err = Select([]string{""}, nil)
	require.ErrorContains(t, err, `""`)
	_, err = Select([]string{"convoy"}, []string{SyncPool})
	assert.ErrorContains(t, err, `"syncpool"`)
}

func TestEachWorkloadHasANameOfItsOwn(t *testing.T) {
	for _, w := range All() {
		picked, err := Select([]string{w.Name}, nil)
		require.NoError(t, err)
		assert.Equal(t, []Workload{w}, picked)
	}
}

func TestProcsSweepEndsAtEveryProcessor(t *testing.T) {
	var procs []int
	for _, w := range sweeps(6) {
		if w.Series == "procs-parallel" {
			procs = append(procs, w.Procs)
		}
	}
	assert.Equal(t, []int{1, 2, 4, 6}, procs)
}
