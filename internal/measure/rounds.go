package measure

import (
	"fmt"
	"log"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"
)

// A Cell is one pool in one workload.
type Cell struct{ Workload, Impl string }

// Interleave runs every cell once in each round. The cells of a group run one after another,
// so that they meet the same noise, and a different one goes first in each round.
func Interleave(groups [][]Cell, rounds int, progress *log.Logger, run func(Cell) (*benchfmt.Result, error)) (*Results, error) {
	results, start := new(Results), time.Now()
	for round := range rounds {
		var cells []Cell
		for _, group := range groups {
			first := round % len(group)
			cells = slices.Concat(cells, group[first:], group[:first])
		}
		status := fmt.Sprintf("Round %d of %d: %d runs", round+1, rounds, len(cells))
		if round > 0 {
			left := time.Since(start) / time.Duration(round) * time.Duration(rounds-round)
			status += fmt.Sprintf(", about %v to go", left.Round(time.Second))
		}
		progress.Print(status)
		for _, c := range cells {
			result, err := run(c)
			if err != nil {
				return nil, err
			}
			results.Add(c, result)
		}
	}
	return results, nil
}
