package strategy

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const explained = `
params: {risk: 0.01, floor_price: 1777}
values:
  top: highest(high, 2)[1]
  room: 2 * atr(1)
  slow: sma(close, 50)
  btc_ratio: close / of("WBTC", close)
  btc: of("WBTC", close)
enter: close > top and close < 1777 + 1 and (btc_ratio > 0 or close > slow)
size: equity * risk * close / room
stop: close - room
target: floor_price + 1000
`

func explain(t *testing.T) *Explanation {
	r := program(t, explained).NewRunner("WETH", nil)
	for i, c := range flat(1900, 1950, 2000) {
		r.AddOther("WBTC", flat(1, 1, 40000)[i])
		r.Add(c)
	}
	// What is stored must tell the same story.
	stored, err := json.Marshal(r.Explain(flatAccount()))
	require.NoError(t, err)
	var e Explanation
	require.NoError(t, json.Unmarshal(stored, &e))
	require.Equal(t, r.Explain(flatAccount()), &e)
	return &e
}

func TestAnExplanationShowsTheWorking(t *testing.T) {
	e := explain(t)
	assert.Equal(t, "enter does not hold: close < 1777 + 1 is false", e.Reason)
	assert.Equal(t, `top = highest(high, 2)[1] = 1950
room = 2 * atr(1) = 100
slow is missing: sma(close, 50) has too little history
btc_ratio = close / of("WBTC", close) = 0.05
btc = of("WBTC", close) = 40000
enter is false; it needs all of:
  close > top is true
  close < 1777 + 1 is false
  btc_ratio > 0 or close > slow is true
size = equity * risk * close / room = 200
  equity = 1000
  risk = 0.01
  close = 2000
  room = 100
stop = close - room = 1900
target = floor_price + 1000 = 2777`, strings.Join(e.Lines(), "\n"))

	assert.Equal(t, `weight = min(1, close / 400) = 0.25
  close = 100
  this token's slice of equity = 1000
  to hold = 250
  held now = 100`, strings.Join(runner(t, "weight: min(1, close / 400)", 100).Explain(holding(1, 1)).Lines(), "\n"))
}

func TestAMaskedExplanationTellsNoTokenPriceOrAmount(t *testing.T) {
	e := explain(t)
	masked := e.Masked(0.05)
	assert.Equal(t, explain(t), e, "the original is untouched")
	assert.Subset(t, masked.Lines(), []string{
		"top = highest(high, 2)[1] = 97.5", `OTHER1_ratio is hidden: close / of("OTHER1", close)`, "  close > top is true",
		"  a hidden expression is false", "size is hidden: equity * risk * close / room", "stop = close - room = 95", "target = 138.85",
	})
	stored, err := json.Marshal(masked)
	require.NoError(t, err)
	for _, secret := range []string{"eth", "btc", "1777", "1000", "2000", "1950", "40000", "0.05"} {
		assert.NotContains(t, strings.ToLower(string(stored)), secret)
	}
}

func TestUnitsFollowFromTheArithmetic(t *testing.T) {
	for unit, expressions := range map[Unit][]string{
		Price:   {"entry", "bb_upper(close, 3, 2)", "macd_signal(close, 2, 3, 2)", "close - 5", "sqrt(high * low)", "sma(close * volume, 3) / sma(volume, 3)", `at("1d", mean(high, low))`, "holding ? close : 0"},
		Amount:  {"cash", "equity * 0.01 * close / atr(3)"},
		Volume:  {"sma(volume, 3)"},
		Number:  {"close / open", "rsi(close, 3)", "roc(volume, 3)", "volatility(3)", "mfi(3)", "willr(3)", "profit_pct", "log(close / open)", `of("A", close / open)`, "cash / equity"},
		Boolean: {"holding", "close > 1", "true"},
		Unknown: {"2000", "close + volume", "close + rsi(close, 3)", "log(close)", "close ** 2", "equity / close", `input("a")`, `close / of("A", close)`, `close - of("A", close)`},
	} {
		for _, expression := range expressions {
			e := runner(t, "enter: true\nvalues:\n  x: '"+expression+"'").Explain(flatAccount())
			assert.Equal(t, unit, e.Values[0].Unit, expression)
		}
	}
}
