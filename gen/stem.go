package gen

import (
	"go/token"
	"regexp"
	"strings"
	"unicode"

	"github.com/huandu/xstrings"
)

// A stem is the Conn of ConnPool. It takes the place of Thing and thing in the templates' markers.
type stem string

// markedWord matches a word up to the end of its marker, or an escape such as \n, whose letter starts no word.
var markedWord = regexp.MustCompile(`\\.|\w*[Tt]hingPool`)

// rename puts the stem in every word of text that holds a marker, be it in code, a comment or a
// string. No name is exported under an unexported stem, except the one that go test must find.
func (s stem) rename(text string) string {
	name := string(s) + "Pool"
	return markedWord.ReplaceAllStringFunc(text, func(word string) string {
		switch prefix, upper := strings.CutSuffix(word, "ThingPool"); {
		case !upper:
			return strings.Replace(word, "thingPool", unexported(string(s))+"Pool", 1)
		case token.IsExported(name) || prefix == "":
			return prefix + name
		case prefix == "Benchmark":
			return prefix + "_" + name
		default:
			return unexported(prefix) + xstrings.FirstRuneToUpper(name)
		}
	})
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
