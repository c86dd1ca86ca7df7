package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range markdownFiles(t) {
		text := codeSpan.ReplaceAllString(prose(t, page), "")

		for _, match := range link.FindAllStringSubmatch(text, -1) {
			path, anchor := match[1], match[2]
			if isExternal := strings.Contains(path, "://"); isExternal {
				continue
			}

			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}

			_, err := os.Stat(target)
			if assert.NoError(t, err, "a link in %s", page) && anchor != "" {
				assert.Contains(t, anchors(t, target), anchor, "a link from %s to %s", page, target)
			}
		}
	}
}

// markdownFiles gives those of the whole repository.
func markdownFiles(t *testing.T) (pages []string) {
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	require.NotEmpty(t, pages)

	return pages
}

// anchors gives the names that GitHub derives from a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}

	return names
}

// prose gives a page without its blocks of code.
func prose(t *testing.T, page string) string {
	return fencedBlock.ReplaceAllString(read(t, page), "")
}
