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
	chartRows                 = 7        // the most bars in a panel
	panelWidth, panelHeight   = 330, 140 // points
	captionHeight, panelSpace = 38, 14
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
		PadTop: captionHeight, PadBottom: panelSpace, PadLeft: panelSpace, PadRight: panelSpace, PadX: panelSpace, PadY: panelSpace,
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
	page.SetColor(color.White) // opaque, to be legible on a dark page
	page.Fill(page.Path())
	caption := plot.New().Title.TextStyle
	caption.Font = chartFont
	page.FillText(caption, vg.Point{X: page.Center().X, Y: page.Max.Y - panelSpace/2},
		"Time for a borrow and its return; shorter is better. Each panel has its own scale. Pale bars are not bounded pools.")
	canvases := plot.Align(slices.Collect(slices.Chunk(panels, tiles.Cols)), tiles, page)
	for i := range workloads {
		panels[i].Draw(canvases[i/tiles.Cols][i%tiles.Cols])
	}

	var text bytes.Buffer
	if _, err := svg.WriteTo(&text); err != nil {
		return err
	}
	// Few readers have the font that the labels were measured in. These are as wide.
	portable := bytes.ReplaceAll(text.Bytes(), []byte("Liberation Sans"), []byte("Liberation Sans,Arial,Helvetica,sans-serif"))
	return os.WriteFile(path, portable, 0o644)
}

func panel(r *results, w workload.Workload) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font = w.Name+": "+w.About, font.From(chartFont, 11)
	p.Title.Padding = 4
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
	p.Y.Min = p.Y.Max - (chartRows - 1) // the same spacing in every panel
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
