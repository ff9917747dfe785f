package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/operator/report"
)

func TestHoldingDoesNotGainFromARiseDuringTheWarmUp(t *testing.T) {
	u := backtestUser{T: t}
	args := []string{"--candles=WETH=" + oddFile(t, "warmup-holding.csv"), "--strategy",
		oddFile(t, "warmup-holding.yaml")}
	report := u.report(args...)
	assert.Zero(t, report.BuyAndHoldPct)
	assert.Zero(t, report.BesideHolding.WholeWallet.ReturnPct)
	assert.Equal(t, "2024-07", report.BesideHolding.Months[0].Name)
	assert.Contains(t, u.succeeds(append([]string{"backtest"}, args...)...), "165 candles of 1d, from 2024-07-19 00:00")
}

func TestEveryHeadlineSaysWhichTokensAreTradedAndWhichOnlyRead(t *testing.T) {
	u, ether := backtestUser{T: t}, backtestCandles(t, 1500)
	rules := strategyFile(t, "params:\n  n: {value: 5, min: 5, max: 6}\nenter: of(\"WBTC\", close > sma(close, "+
		"n))\nexit: held > 3")
	for _, command := range [][]string{{"backtest"}, {"backtest", "--compare"}, {"tune"}} {
		path := filepath.Join(t.TempDir(), "report.html")
		args := append(command, ether, strings.Replace(ether, "WETH", "WBTC", 1), "--strategy", rules)
		text := u.succeeds(append(args, "--report", path)...)
		html, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, form := range []string{text, string(html)} {
			assert.Contains(t, strings.Join(strings.Fields(form), " "),
				"Traded: WETH. Only read, and never bought: WBTC.", command)
		}
		var roles report.Roles
		require.NoError(t, json.Unmarshal([]byte(u.succeeds(append(args, "--json")...)), &roles))
		assert.Equal(t, report.Roles{Traded: []string{"WETH"}, OnlyRead: []string{"WBTC"}}, roles, command)
	}
}
