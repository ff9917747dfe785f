package strategy

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/decision/strategy/formula"
)

func TestTheManualsExamplesCompileAndItNamesEverything(t *testing.T) {
	page, err := os.ReadFile("../../docs/strategies.md")
	require.NoError(t, err)
	all := string(page)
	for _, name := range []string{"examples.md", "guides/write-a-strategy.md", "guides/from-pine-or-freqtrade.md"} {
		text, err := os.ReadFile("../../docs/" + name)
		require.NoError(t, err)
		all += string(text)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(all, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		program(t, example[1])
	}
	for _, name := range slices.Concat(formula.Functions(), formula.Names(), fileKeys, BuiltIns(), Settable) {
		name = name[strings.IndexByte(name, '.')+1:]
		assert.True(t, strings.Contains(string(page), "`"+name+"`"), "docs/strategies.md lacks %s", name)
	}
}
