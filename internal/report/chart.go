package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"math"
	"os"
	"slices"
)

// A Panel is a group of bars with a title and a scale of its own.
type Panel struct {
	Title string
	Bars  []Bar
}

// A Bar shows one value, which is not negative.
type Bar struct {
	Name, Label string
	Value       float64
	Color       Color
}

// A Color is a bar's fill.
type Color string

// The colors.
const (
	Accent Color = "#007d9c"
	Gray   Color = "#888888"
	Pale   Color = "#d0d0d0"
)

// TimeBar shows a pool's time in nanoseconds.
func TimeBar(impl string, time float64) Bar {
	bar := Bar{Name: impl, Label: Time(time), Value: time, Color: Gray}
	switch impl {
	case "poolgen":
		bar.Color = Accent
	case "syncpool", "new":
		bar.Color = Pale
	}
	return bar
}

// TimesCaption explains a chart whose bars come from TimeBar.
const TimesCaption = "Time for an operation; shorter is better. Each panel has its own scale. Pale bars are not bounded pools."

//go:embed chart.svg.tmpl
var chartText string

// WriteChart draws the panels in an SVG file, two abreast.
func WriteChart(path, caption string, panels []Panel) error {
	const panelWidth, longestBar, barPitch, titleHeight, gap = 440, 240, 18, 10, 34
	type placedBar struct {
		Bar
		Y, Length int
	}
	type placedPanel struct {
		Title string
		X, Y  int
		Bars  []placedBar
	}
	page := struct {
		Caption       string
		Width, Height int
		Panels        []placedPanel
	}{Caption: caption, Width: 2 * panelWidth, Height: 52}

	for pair := range slices.Chunk(panels, 2) {
		rows := 0
		for column, panel := range pair {
			placed, longest := placedPanel{Title: panel.Title, X: column * panelWidth, Y: page.Height}, math.SmallestNonzeroFloat64
			for _, bar := range panel.Bars {
				longest = max(longest, bar.Value)
			}
			for row, bar := range panel.Bars {
				placed.Bars = append(placed.Bars, placedBar{bar, titleHeight + row*barPitch, max(1, int(longestBar*bar.Value/longest))})
			}
			page.Panels, rows = append(page.Panels, placed), max(rows, len(panel.Bars))
		}
		page.Height += titleHeight + rows*barPitch + gap
	}
	var svg bytes.Buffer
	if err := template.Must(template.New("chart").Parse(chartText)).Execute(&svg, page); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o666)
}
