package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	repository  = os.DirFS("..")
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`) // a colon marks another site's address
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w\- ]`)
)

func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, page)
	require.NoError(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func pages(t *testing.T, patterns ...string) (all []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, _ := fs.Glob(repository, pattern)
		require.NotEmpty(t, found, pattern)
		all = append(all, found...)
	}
	return all
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	for _, page := range pages(t, "*.md", "docs/*.md", "docs/*/*.md") {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			_, err := fs.Stat(repository, target)
			if assert.NoError(t, err, "%s links to %s", page, match[1]) && anchor != "" {
				assert.Contains(t, anchors(prose(t, target)), anchor, "%s links to %s", page, match[1])
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	readme := prose(t, "README.md")
	for _, page := range pages(t, "docs/*.md", "docs/*/*.md") {
		assert.True(t, strings.Contains(readme, "]("+page+")"), page)
	}
}

func TestEveryGoFileThatTheManualNamesExists(t *testing.T) {
	for _, page := range pages(t, "docs/*.md", "docs/*/*.md") {
		for _, match := range regexp.MustCompile("`(\\w+/[\\w/]+\\.go)`").FindAllStringSubmatch(prose(t, page), -1) {
			_, err := fs.Stat(repository, match[1])
			assert.NoError(t, err, page)
		}
	}
}
