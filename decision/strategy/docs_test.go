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
	guide, err := os.ReadFile("../../docs/guides/write-a-strategy.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page)+string(guide), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		program(t, example[1])
	}
	for _, name := range slices.Concat(formula.Functions(), formula.Names(), fileKeys, BuiltIns(), Settable) {
		name = name[strings.IndexByte(name, '.')+1:]
		assert.True(t, strings.Contains(string(page), "`"+name+"`"), "docs/strategies.md lacks %s", name)
	}
}
