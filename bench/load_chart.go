package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/internal/report"
)

// offeredLoads are the points of the chart, as multiples of the capacity.
var offeredLoads = []float64{0.5, 0.75, 0.9, 1, 1.1, 1.2, 1.5, 2, 3}

// drawOverload runs the standard overload case at each of offeredLoads, and draws what each pool served.
func drawOverload(ctx context.Context, runner loadRunner, pools []string, path string) error {
	var cases []load.Case
	for _, offered := range offeredLoads {
		c := load.StandardOverload()
		c.Load = offered
		cases = append(cases, c)
	}

	// The preset changes nothing that this case meets, so its line would only hide poolgen's.
	pools = slices.DeleteFunc(slices.Clone(pools), func(pool string) bool { return pool == workload.ForConnections })

	trials, err := runner.run(ctx, cases, pools)
	if err != nil {
		return err
	}

	chart := overloadChart()
	for column, pool := range pools {
		line := report.Line{Name: pool}
		for row, offered := range offeredLoads {
			line.Points = append(line.Points, report.Point{X: offered, Y: trials[row][column].Share})
		}
		chart.Lines = append(chart.Lines, line)
	}

	return chart.Write(path)
}

// overloadChart has the caption and the axes.
func overloadChart() report.LineChart {
	c := load.StandardOverload()
	chart := report.LineChart{
		Caption: fmt.Sprintf("Served against offered load; higher is better. %d connections, queries of %v, dials of %v and deadlines of %v, in simulated time.",
			c.Size, c.Work, c.Dial, c.Deadline),
		X: report.Axis{Title: "Offered, as a multiple of capacity"},
		Y: report.Axis{Title: "Served, as a share of capacity"},
	}

	for offered := offeredLoads[0]; offered <= slices.Max(offeredLoads); offered += 0.5 {
		chart.X.Ticks = append(chart.X.Ticks, report.Tick{Value: offered, Label: fmt.Sprintf("%g×", offered)})
	}
	for share := 0.0; share <= 1; share += 0.25 {
		chart.Y.Ticks = append(chart.Y.Ticks, report.Tick{Value: share, Label: load.Percent(share)})
	}

	return chart
}
