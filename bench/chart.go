package main

import (
	"bytes"
	"image/color"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/poolgen/poolgen/bench/workload"
)

const (
	chartColumns              = 2
	panelWidth, panelHeight   = 320, 135 // points
	captionHeight, panelSpace = 26, 14
)

var (
	chartFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}

	poolgenColor   = color.RGBA{R: 0x00, G: 0x7d, B: 0x9c, A: 0xff}
	boundedColor   = color.Gray{Y: 0x88}
	unboundedColor = color.Gray{Y: 0xd0}
)

// writeChart draws a panel of bars for each workload.
func writeChart(path string, r *results, workloads []workload.Workload) error {
	tiles := draw.Tiles{
		Cols: chartColumns, Rows: (len(workloads) + chartColumns - 1) / chartColumns,
		PadTop: captionHeight, PadBottom: panelSpace, PadLeft: panelSpace, PadX: panelSpace, PadY: panelSpace,
	}
	panels := make([]*plot.Plot, tiles.Rows*tiles.Cols)
	for i, w := range workloads {
		var err error
		if panels[i], err = panel(r, w); err != nil {
			return err
		}
	}

	svg := vgsvg.New(chartColumns*panelWidth, vg.Length(tiles.Rows)*panelHeight+captionHeight)
	page := draw.New(svg)
	background := plot.New() // an opaque one, to be legible on a dark page
	background.Title.Text = "Time for a borrow and its return; shorter is better. Each panel has its own scale. Pale bars are not bounded pools."
	background.Title.TextStyle.Font = chartFont
	background.HideAxes()
	background.Draw(page)
	canvases := plot.Align(slices.Collect(slices.Chunk(panels, tiles.Cols)), tiles, page)
	for i := range workloads {
		panels[i].Draw(canvases[i/tiles.Cols][i%tiles.Cols])
	}

	var text bytes.Buffer
	if _, err := svg.WriteTo(&text); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

func panel(r *results, w workload.Workload) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font = w.Name, font.From(chartFont, 12)
	var names []string
	var times plotter.XYLabels
	for _, pool := range slices.Backward(w.Pools) { // the axis runs upward
		row, time := float64(len(names)), r.median(cell{w.Name, pool}, workload.UnitTime)
		bar, err := plotter.NewBarChart(plotter.Values{time}, 10)
		if err != nil {
			return nil, err
		}
		bar.Horizontal, bar.XMin, bar.Color, bar.LineStyle.Width = true, row, barColor(pool), 0
		p.Add(bar)
		names = append(names, pool)
		times.XYs, times.Labels = append(times.XYs, plotter.XY{X: time, Y: row}), append(times.Labels, formatTime(time))
	}
	labels, err := plotter.NewLabels(times)
	if err != nil {
		return nil, err
	}
	labels.Offset = vg.Point{X: 4, Y: -3}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font = font.From(chartFont, 9)
	}
	p.Add(labels)
	p.NominalY(names...)
	p.Y.Tick.Label.Font = chartFont
	p.HideX()
	p.X.Max *= 1.1 // room for the longest bar's label
	return p, nil
}

func barColor(pool string) color.Color {
	switch pool {
	case workload.Poolgen:
		return poolgenColor
	case workload.SyncPool, workload.Unpooled:
		return unboundedColor
	default:
		return boundedColor
	}
}
