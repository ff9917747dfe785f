package compat

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
)

// strategies returns the release's built-in strategies, as files such as its users copied.
func (r release) strategies(t *testing.T, p program) []string {
	if recording() {
		for _, builtIn := range decode[[]object](t, p.run("strategy", "list", "--json")) {
			name := member[string](t, builtIn, "name")
			writeText(t, r.path("strategies/"+name+".yaml"), p.run("strategy", "show", name))
		}
	}
	files, err := filepath.Glob(r.path("strategies/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func TestReleasedStrategiesAndSearchesGiveTheirResults(t *testing.T) {
	eachWithStrategies(t, func(t *testing.T, r release) {
		ether := "--candles=WETH=" + testenv.Shared(t, "data/clean/eth-usd-1d.csv")
		p, results, shapes := newProgram(t), facts{}, facts{}
		schema := parseYAML(t, p.run("strategy", "schema"))
		shapes.addSchema(schema, "strategy schema: $", schema)
		shapes.report(p, "strategy list")
		shapes.report(p, "strategy show", "trend")
		for _, file := range r.strategies(t, p) {
			name := strings.TrimSuffix(filepath.Base(file), ".yaml")
			shapes.report(p, "strategy check", file, ether)
			report := shapes.report(p, "backtest", "--strategy", file, ether)
			for _, key := range []string{"trades", "swaps", "profit", "blocked", "locks"} {
				results.addValues(name+": $."+key, report.(object)[key])
			}
			builtIn := decode[object](t, p.run("backtest", "--json", "--strategy", name, ether))
			results.addValues(name+", built in: $.profit", builtIn["profit"])
		}
		search := shapes.report(p, "tune", "--strategy", r.path("strategies/breakout.yaml"), ether, "--max-settings=60")
		results.addValues("tune: $.best", member[object](t, search, "best")["params"])
		r.keeps(t, "strategies.txt", results)
		r.keeps(t, "json-search.txt", shapes)
	})
}
