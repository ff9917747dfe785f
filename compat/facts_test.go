package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// facts are what a check observes, by name. A file holds one a line, sorted,
// with a tab between the name and the value.
type facts map[string]string

func (f facts) write(t *testing.T, path string) {
	t.Helper()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		require.NotContains(t, name, "\t")
		require.NotContains(t, name+f[name], "\n")
		fmt.Fprintf(&text, "%s\t%s\n", name, f[name])
	}
	writeText(t, path, text.String())
}

func readFacts(t *testing.T, path string) facts {
	t.Helper()
	read := facts{}
	for line := range strings.Lines(readText(t, path)) {
		name, value, found := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		require.True(t, found, "%s has a line without a tab: %q", path, line)
		read[name] = value
	}
	require.NotEmpty(t, read, path)
	return read
}

// breaks says which released facts are gone or have changed.
func breaks(released, today facts, allowed []change) (found []string) {
	for _, name := range slices.Sorted(maps.Keys(released)) {
		was := released[name]
		now, present := today[name]
		if !present {
			now = gone
		}
		switch {
		case now == was, slices.ContainsFunc(allowed, func(c change) bool { return c.allows(name, now) }):
		case present:
			found = append(found, fmt.Sprintf("%s was %s, and is now %s", name, was, now))
		default:
			found = append(found, fmt.Sprintf("%s is gone; it was %s", name, was))
		}
	}
	return found
}

func TestBreaksAreLossesAndChangesButNotAdditions(t *testing.T) {
	released := facts{"kept": "1", "lost": "2", "changed": "3", "meant": "4", "meant otherwise": "5", "meant but lost": "6", "meant to go": "8"}
	today := facts{"kept": "1", "added": "7", "changed": "30", "meant": "40", "meant otherwise": "51"}
	allowed := []change{
		{"meant", "40", "a reason"}, {"meant otherwise", "50", "a reason"}, {"meant but lost", anyValue, "a reason"},
		{"meant to go", gone, "a reason"}, {fact: "changed", now: "30"},
	}
	require.Equal(t, []string{
		"changed was 3, and is now 30",
		"lost is gone; it was 2",
		"meant but lost is gone; it was 6",
		"meant otherwise was 5, and is now 51",
	}, breaks(released, today, allowed))
}
