package traps

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

func finding(about setting, format string, arguments ...any) []analysis.Diagnostic {
	return []analysis.Diagnostic{{Pos: about.at, Message: fmt.Sprintf(format, arguments...)}}
}

// lineFor gives the source that sets each of the owner's fields to text. With no owner, it is part of a literal.
func lineFor(owner, text string, fields ...string) string {
	if owner == "" {
		return strings.Join(fields, ": "+text+", ") + ": " + text
	}

	targets := owner + "." + strings.Join(fields, ", "+owner+".")
	values := strings.Join(slices.Repeat([]string{text}, len(fields)), ", ")

	return targets + " = " + values
}

// verbFor says what to do with a line that sets these fields: it is new, or takes the place of one that is there.
func verbFor(fields ...setting) string {
	if slices.ContainsFunc(fields, func(s setting) bool { return s.IsChosen }) {
		return "write"
	}

	return "add"
}

// listed joins words as in "a, b and c".
func listed(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}

	return strings.Join(words[:last], ", ") + " and " + words[last]
}
