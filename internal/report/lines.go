package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"math"
	"os"
	"slices"
)

// A LineChart shows how some values follow another.
type LineChart struct {
	Caption string
	X, Y    Axis
	Lines   []Line // the first is drawn on top, in the accent color
}

// An Axis runs from its first tick to its last.
type Axis struct {
	Title string
	Ticks []Tick
}

// A Tick is a labelled value on an axis.
type Tick struct {
	Value float64
	Label string
}

// A Line joins its points, in order.
type Line struct {
	Name   string
	Points []Point
}

// A Point is a pair of values.
type Point struct{ X, Y float64 }

// A stroke is the look of a line.
type stroke struct {
	Color Color
	Width float64
}

// strokes get wider and paler toward the back, so that lines which lie on one another all show.
var strokes = []stroke{
	{Accent, 2.5},
	{"#f0a830", 7},
	{"#444444", 2},
	{"#e08ab8", 7},
	{"#a5dcc0", 12},
	{Pale, 17},
}

//go:embed lines.svg.tmpl
var linesText string

// place gives the distance of value from the start of an axis that has the given length.
func (a Axis) place(value float64, length int) int {
	first := a.Ticks[0].Value
	last := a.Ticks[len(a.Ticks)-1].Value

	return int(math.Round(float64(length) * (value - first) / (last - first)))
}

// Write draws the chart in an SVG file.
func (c LineChart) Write(path string) error {
	const plotWidth, plotHeight, legendPitch = 620, 280, 24

	type placedTick struct {
		At    int
		Label string
	}
	type placedLine struct {
		stroke
		Name    string
		LegendY int
		Points  []struct{ X, Y int }
	}
	page := struct {
		LineChart
		PlotWidth, PlotHeight int
		XTicks, YTicks        []placedTick
		Placed                []placedLine
	}{LineChart: c, PlotWidth: plotWidth, PlotHeight: plotHeight}

	across := func(value float64) int { return c.X.place(value, plotWidth) }
	down := func(value float64) int { return plotHeight - c.Y.place(value, plotHeight) }

	for _, tick := range c.X.Ticks {
		page.XTicks = append(page.XTicks, placedTick{across(tick.Value), tick.Label})
	}
	for _, tick := range c.Y.Ticks {
		page.YTicks = append(page.YTicks, placedTick{down(tick.Value), tick.Label})
	}

	// Backward, as what is drawn last is on top.
	for i, line := range slices.Backward(c.Lines) {
		placed := placedLine{stroke: strokes[i%len(strokes)], Name: line.Name, LegendY: i * legendPitch}
		for _, point := range line.Points {
			placed.Points = append(placed.Points, struct{ X, Y int }{across(point.X), down(point.Y)})
		}
		page.Placed = append(page.Placed, placed)
	}

	var svg bytes.Buffer
	if err := template.Must(template.New("lines").Parse(linesText)).Execute(&svg, page); err != nil {
		return err
	}

	return os.WriteFile(path, svg.Bytes(), 0o666)
}
