package textfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSetYAMLChangesOneValueAndKeepsTheRestAsWritten(t *testing.T) {
	for _, c := range []struct{ before, key, after string }{
		{"", "a", "a: 1\n"},
		{"# only a comment", "a.b", "# only a comment\na: {b: 1}\n"},
		{"A:   'x y' # why\n\nb: 0x10\n", "a", "A: 1 # why\n\nb: 0x10\n"},
		{"a: # nothing yet\n", "a", "a: 1 # nothing yet\n"},
		{"# a: \"0x…\" # from deploy\nb: 2\n", "a", "a: 1 # from deploy\nb: 2\n"},
		{"# a: is what I must set\nb: 2\n", "a", "# a: is what I must set\nb: 2\na: 1\n"},
		{"a:\n  # b: 3\nc: 2\n", "a.b", "a:\n  b: 1\n  # b: 3\nc: 2\n"},
		{"a:\n    c: 2\n", "a.b", "a:\n    b: 1\n    c: 2\n"},
		{"a: {c: é, b: 2}\n", "a.b", "a: {c: é, b: 1}\n"},
		{"a: {c: 2}\n", "a.b", "a: {b: 1, c: 2}\n"},
		{"{\"c\": 2}\n", "a", "{a: 1, \"c\": 2}\n"},
	} {
		after, err := SetYAML(c.before, c.key, "1")
		require.NoError(t, err, c.before)
		assert.Equal(t, c.after, after)
	}
	for _, text := range []string{"a: &x 2\nb: *x\n", "a: |\n  two\n  lines\n", "- a\n"} {
		_, err := SetYAML(text, "a", "1")
		assert.ErrorContains(t, err, "without disturbing the rest", text)
	}
}

func TestEditKeepsLinksPermissionsAndLineEndings(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(file, []byte("a: 1\r\n"), 0o640))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, Edit(link, func(text string) (string, error) { return SetYAML(text, "b", "2") }))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "a: 1\r\nb: 2\r\n", string(content))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
}
