package gen

import (
	"go/token"
	"strings"
	"unicode"

	"github.com/huandu/xstrings"
)

// A stem is the Conn of ConnPool. It takes the place of Thing and thing in the templates' markers.
type stem string

const (
	upperMarker = "ThingPool"
	lowerMarker = "thingPool"
)

// rename puts the stem in every word of text that holds a marker, be it in
// code, a comment or a string.
func (s stem) rename(text string) string {
	var renamed strings.Builder
	for {
		prefix, rest, found := cutMarker(text)
		if !found {
			return renamed.String() + text
		}
		start := len(strings.TrimRightFunc(prefix, isWordRune))
		if start > 0 && prefix[start-1] == '\\' && start < len(prefix) {
			start++ // the letter of an escape such as \n
		}
		renamed.WriteString(prefix[:start])
		renamed.WriteString(s.renameWord(prefix[start:], text[len(prefix)] == 'T'))
		text = rest
	}
}

// cutMarker splits text around its first marker.
func cutMarker(text string) (before, after string, found bool) {
	const shared = "hingPool"
	for from := 0; ; {
		i := strings.Index(text[from:], shared)
		if i < 0 {
			return text, "", false
		}
		at, end := from+i-1, from+i+len(shared)
		if at >= 0 && (text[at:end] == upperMarker || text[at:end] == lowerMarker) {
			return text[:at], text[end:], true
		}
		from = end
	}
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// renameWord gives the start of a name, up to the end of its marker. No name is
// exported under an unexported stem, except the one that go test must find.
func (s stem) renameWord(prefix string, upper bool) string {
	name := string(s) + "Pool"
	switch {
	case !upper:
		return prefix + unexported(string(s)) + "Pool"
	case token.IsExported(name) || prefix == "":
		return prefix + name
	case prefix == "Benchmark":
		return prefix + "_" + name
	}
	return unexported(prefix) + xstrings.FirstRuneToUpper(name)
}

// unexported lowers the first word of name: httpConn for HTTPConn.
func unexported(name string) string {
	runes := []rune(name)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	if token.IsExported(string(runes)) {
		return "_" + name // a capital with no small form
	}
	return string(runes)
}

// snakeCase has no leading underscore, which would hide the file from the go command.
func (s stem) snakeCase() string { return strings.Trim(xstrings.ToSnakeCase(string(s)), "_") }
