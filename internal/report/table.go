// Package report draws tables and charts of benchmark results.
package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is drawn under its caption, without the columns that are empty.
type Table struct {
	Caption string
	Header  []string
	Numeric []int        // the columns to align right, from 1
	Groups  [][][]string // of rows, with a blank line between
}

// Render gives t as aligned text or as Markdown, after a blank line. A table with no rows gives nothing.
func (t Table) Render(markdown bool) string {
	rows := slices.Concat(t.Groups...)
	if len(rows) == 0 {
		return ""
	}
	widths := make([]int, len(t.Header)) // 0 for an empty column
	for _, row := range rows {
		for i, text := range row {
			if text != "" {
				widths[i] = max(widths[i], utf8.RuneCountInString(text), utf8.RuneCountInString(t.Header[i]))
			}
		}
	}
	line := func(row []string) string {
		var cells []string
		for i, text := range row {
			switch {
			case widths[i] == 0:
			case markdown:
				cells = append(cells, text)
			case slices.Contains(t.Numeric, i+1):
				cells = append(cells, fmt.Sprintf("%*s", widths[i], text))
			default:
				cells = append(cells, fmt.Sprintf("%-*s", widths[i], text))
			}
		}
		if markdown {
			return "| " + strings.Join(cells, " | ") + " |\n"
		}
		return strings.TrimRight(strings.Join(cells, "  "), " ") + "\n"
	}

	rule := make([]string, len(widths))
	for i, width := range widths {
		switch {
		case !markdown:
			rule[i] = strings.Repeat("─", width)
		case slices.Contains(t.Numeric, i+1):
			rule[i] = "--:"
		default:
			rule[i] = "---"
		}
	}
	var out strings.Builder
	out.WriteString("\n" + t.Caption + "\n\n" + line(t.Header) + line(rule))
	for i, group := range t.Groups {
		if i > 0 && !markdown {
			out.WriteString("\n")
		}
		for _, row := range group {
			out.WriteString(line(row))
		}
	}
	return out.String()
}
