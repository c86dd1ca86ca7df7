package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnitsKeepThreeDigits(t *testing.T) {
	assert.Equal(t,
		[]string{"0.00 s", "9.50 ns", "570 µs", "1.00 ms", "2.50 s", "16 B", "814 kB", "49.5 /s", "3.71 k/s"},
		[]string{Time(0), Time(9.5), Time(570_400), Time(999_900), Time(2.5e9), Bytes(16), Bytes(813_872), Rate(49.5), Rate(3712)})
}

func TestTableAlignsAndLeavesOutEmptyColumns(t *testing.T) {
	table := Table{
		Caption: "Times.", Header: []string{"name", "unused", "time"}, Numeric: []int{3},
		Groups: [][][]string{{{"a", "", "570 µs"}}, {{"longer", "", "1 s"}}},
	}
	assert.Equal(t, "\nTimes.\n\nname      time\n──────  ──────\na       570 µs\n\nlonger     1 s\n", table.Render(false))
	assert.Equal(t, "\nTimes.\n\n| name | time |\n| --- | --: |\n| a | 570 µs |\n| longer | 1 s |\n", table.Render(true))
	assert.Empty(t, Table{Caption: "No rows."}.Render(false))
}

func TestChartScalesEachPanelAndKeepsTextAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	require.NoError(t, WriteChart(path, "", []Panel{
		{Title: "</text> & more", Bars: []Bar{TimeBar("poolgen", 10), TimeBar("new", 40)}},
		{Title: "slow", Bars: []Bar{TimeBar("cond", 1e6)}},
		{Title: "nothing", Bars: []Bar{{Name: "wait"}}},
	}))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	type rect struct {
		Width int   `xml:"width,attr"`
		Fill  Color `xml:"fill,attr"`
	}
	var chart struct {
		Titles []string `xml:"g>text"`
		Bars   []rect   `xml:"g>g>rect"`
	}
	require.NoError(t, xml.Unmarshal(text, &chart))
	assert.Equal(t, []string{"</text> & more", "slow", "nothing"}, chart.Titles)
	assert.Equal(t, []rect{{60, Accent}, {240, Pale}, {240, Gray}, {1, ""}}, chart.Bars)
}

func TestLineChartPlacesPointsOnItsAxesAndTheFirstLineOnTop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	require.NoError(t, LineChart{
		X: Axis{Ticks: []Tick{{Value: 1}, {Value: 3}}},
		Y: Axis{Ticks: []Tick{{Value: 0}, {Value: 10}}},
		Lines: []Line{
			{Name: "rising", Points: []Point{{1, 0}, {2, 5}, {3, 10}}},
			{Name: "</text> & flat", Points: []Point{{1, 10}, {3, 10}}},
		},
	}.Write(path))

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	type polyline struct {
		Points string `xml:"points,attr"`
	}
	var chart struct {
		Lines []polyline `xml:"g>g>polyline"`
		Names []string   `xml:"g>g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(text, &chart))

	assert.Equal(t, []polyline{{"0,0 620,0 "}, {"0,280 310,140 620,0 "}}, chart.Lines)
	assert.Equal(t, []string{"</text> & flat", "rising"}, chart.Names)
}

func TestARateBelowOneHasNoPrefix(t *testing.T) {
	assert.Equal(t, "0.909 /s", Rate(1/1.1))
}
