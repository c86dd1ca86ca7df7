package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"
)

// A section is a table under a caption. Its rows come in groups, with a rule between.
type section struct {
	caption string
	header  table.Row
	numeric []int // the columns to align right, from 1
	groups  [][]table.Row
}

func (s section) render(markdown bool) string {
	if len(s.groups) == 0 {
		return ""
	}
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.SuppressEmptyColumns()
	var columns []table.ColumnConfig
	for _, number := range s.numeric {
		columns = append(columns, table.ColumnConfig{Number: number, Align: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	t.AppendHeader(s.header)
	for _, rows := range s.groups {
		t.AppendRows(rows)
		t.AppendSeparator()
	}
	if markdown {
		return "\n" + s.caption + "\n\n" + t.RenderMarkdown() + "\n"
	}
	return "\n" + s.caption + "\n" + t.Render() + "\n"
}

func formatTime(nanoseconds float64) string {
	scaled := benchunit.Scale(nanoseconds/1e9, benchunit.Decimal)
	digits := strings.TrimRight(scaled, "nµm")
	return digits + " " + scaled[len(digits):] + "s"
}

// strayAllocs is the rate below which allocations are the runtime's own, and not a pool's.
const strayAllocs = 0.001

func formatAllocs(perOp float64) string {
	if perOp < strayAllocs {
		return "0"
	}
	return fmt.Sprintf("%.3g", perOp)
}

func formatRatio(ratio benchmath.Summary) string {
	if math.IsInf(ratio.Lo, 0) || math.IsInf(ratio.Hi, 0) {
		return fmt.Sprintf("%.2f×", ratio.Center)
	}
	return fmt.Sprintf("%.2f× (%.2f–%.2f)", ratio.Center, ratio.Lo, ratio.Hi)
}

// judge says whether ratio reaches bar, with a question mark if its interval allows the opposite.
func judge(ratio benchmath.Summary, bar float64, reached, missed string) string {
	verdict := reached
	if ratio.Center < bar {
		verdict = missed
	}
	if ratio.Lo < bar && bar <= ratio.Hi {
		verdict += "?"
	}
	return verdict
}
