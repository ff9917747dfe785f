package formula

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/market"
)

func parse(text string) (*Expression, error) {
	return Parse(text, func(index int, message string) error { return fmt.Errorf("%d: %s", index, message) })
}

// compiled compiles an expression for hourly candles, beside a parameter and two named values.
func compiled(t *testing.T, text string) (*Graph, *Node, error) {
	t.Helper()
	values := map[string]*Expression{}
	for name, definition := range map[string]string{"spread": "high - low", "circle": "1 + circle"} {
		e, err := parse(definition)
		require.NoError(t, err)
		values[name] = e
	}
	e, err := parse(text)
	if err != nil {
		return nil, nil, err
	}
	g := NewGraph(time.Hour, map[string]float64{"days": 3}, values)
	working, err := g.Compile(e, false)
	if err != nil {
		return nil, nil, err
	}
	return g, working.Node, nil
}

// afterFourCandles has seen closes of 10, 20, 30 and 40, up to 04:00 on Thursday 1970-01-01.
func afterFourCandles(g *Graph) *Machine {
	m := g.NewMachine("WETH", func(name string, _ int64) float64 {
		if name == "funding" {
			return 0.25
		}
		return math.NaN()
	})
	for i := range int64(4) {
		price := float64(10 * (i + 1))
		m.Add(market.Candle{Time: 3600 * i, Open: price - 1, High: price + 2, Low: price - 3, Close: price, Volume: 5})
	}
	m.SetAccount(&Account{Equity: 1000, Cash: 600, Entry: math.NaN()})
	return m
}

func TestExpressionsComeToTheirValues(t *testing.T) {
	for text, want := range map[string]float64{
		"close + 2 * 3":                   46,
		"-close / 8":                      -5,
		"close % 7":                       5,
		"close − 2 × 3":                   34,
		"close[days]":                     10,
		"spread":                          5,
		"sma(close, days)":                30,
		"highest(high, 2)[1]":             32,
		"roc(close, 2)":                   100,
		"mean(map([1, 2], close[#]))":     25,
		"max(open, [low, 38])":            39,
		"close > 35 ? cash : equity":      600,
		`at("2h", open)`:                  29,
		`input("funding")`:                0.25,
		"10 < close < 40":                 0,
		"hour in 3..4 and weekday in [4]": 1,
		"crossover(close, 35)":            1,
		"crossover(close, 25)":            0,
		"not holding":                     1,
		// A value that is missing does not always decide the result.
		"close[4] ?? 7":             7,
		"close[4] > 0 or close > 0": 1,
		"close[4] > 0 && close < 0": 0,
		"close > 0 ? 2 : close[4]":  2,
	} {
		g, n, err := compiled(t, text)
		require.NoError(t, err, text)
		assert.InDelta(t, want, afterFourCandles(g).Value(n), 1e-12, text)
	}
}

func TestAMissingValueSpreadsAndNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"1 + sma(close, 5)":          "sma(close, 5) has too little history",
		"close[4] > 0 and close > 0": "close[4] needs an earlier value that is not there",
		"not (close[4] > 0)":         "close[4] needs an earlier value that is not there",
		"close[4] ** 0":              "close[4] needs an earlier value that is not there",
		"close / 0":                  "close / 0 divides by zero",
		"1 / 0":                      "1 / 0 divides by zero",
		"sqrt(-close)":               "sqrt(-close) is the root of a negative number",
		"exp(close * 100)":           "a number in it is too large",
		"close > entry ? 1 : 2":      "entry is not known without a position",
		`input("other")`:             `input("other") has no value at that time`,
		`of("WBTC", close)`:          "WBTC has no candle at that time",
	} {
		g, n, err := compiled(t, text)
		require.NoError(t, err, text)
		m := afterFourCandles(g)
		require.True(t, math.IsNaN(m.Value(n)), text)
		assert.Equal(t, want, g.Lack(m.Cause(n)), text)
	}
}

func TestExpressionsHaveTheirUnits(t *testing.T) {
	for text, want := range map[string]Unit{
		"close - 2 * atr(14)": Price, "close - 2000": Price, "cash / 2": Amount, "sma(volume, 3)": Volume,
		"close / open": Number, "rsi(close, 14)": Number, "close > open": Boolean, "holding ? true : false": Boolean,
		"close + volume": Unknown, "2000": Unknown, `close / of("WBTC", close)`: Unknown,
	} {
		_, n, err := compiled(t, text)
		require.NoError(t, err, text)
		unit, _ := n.Unit()
		assert.Equal(t, want, unit, text)
	}
}

func TestFixedPartsAreFolded(t *testing.T) {
	for text, want := range map[string]float64{
		"2 ** days + 1": 9, "round(days / 2)": 2, "days > 2 ? 4 : 5": 4, "days in [1, 2]": 0,
		"days[5]": 3, `at("1d", days)`: 3, "sum(map([1, 2], # * days))": 9,
	} {
		_, n, err := compiled(t, text)
		require.NoError(t, err, text)
		value, fixed := n.Constant()
		assert.True(t, fixed, text)
		assert.Equal(t, want, value, text)
	}
	for _, text := range []string{"close * 0", "sma(days, 2)", "1 / 0"} {
		_, n, err := compiled(t, text)
		require.NoError(t, err, text)
		_, fixed := n.Constant()
		assert.False(t, fixed, text)
	}
}

func TestOnlyEqualComputationsShareAKey(t *testing.T) {
	key := func(text string) Key {
		_, n, err := compiled(t, text)
		require.NoError(t, err, text)
		return n.Key
	}
	assert.Equal(t, key("sma(high - low, 4)"), key("sma(spread[0], days + 1)"))
	assert.NotEqual(t, key("sma(close, 4)"), key("sma(close, 5)"))
	assert.NotEqual(t, key("sma(close, 4)"), key(`at("2h", sma(close, 4))`))
}

func TestErrorsPointAtTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"close = 1":                  `6: unexpected "="; compare with ==`,
		"close // 2":                 "6: unexpected //",
		"let x = 1; x":               "4: there is no let",
		"1 + close.abs()":            "10: there are no methods",
		"1 + closs":                  "4: unknown name closs; did you mean close?",
		"1 + smaa(close, 2)":         "4: unknown function smaa; did you mean sma?",
		"1 + sma":                    "4: sma is a function",
		"1 + close(1)":               "4: close is not a function",
		"1 + sma(close)":             "4: sma(close) has the wrong number of arguments",
		"1 + (close > 1)":            "5: close > 1 is true or false, where a number is needed",
		"holding and close":          "12: close is a number, where true or false is needed",
		"not close > 1":              "0: not applies to the number close",
		`1 + "a"`:                    `4: "a" is text`,
		"1 + [1, 2]":                 "4: a list cannot stand here",
		"max([])":                    "4: the list is empty",
		"1 + max(close)":             "4: max needs a list or several numbers",
		"hour in 3":                  "8: in needs a list or a range",
		"1 + (1..3)":                 "5: a range can stand only after in",
		"weekday == 0":               "11: weekday is never 0",
		"sma(close, 0)":              "11: the period is 0; it must be from 1 to 100000",
		"sma(close, 1.5)":            "11: the period is 1.5; it must be a whole number",
		"sma(close, open)":           "11: the period must be a fixed number",
		"close[-1]":                  "6: the index is -1, which would look into the future",
		"sma(cash, 2)":               "4: cash depends on the account",
		"1 + confidence":             "4: only size may use confidence",
		"circle":                     "4: circle depends on itself",
		`at("90m", close)`:           "3: candles of 1h cannot make candles of 90m",
		"of(WBTC, close)":            "3: the first argument must be a name in quotes",
		`at("1w", sma(close, 9000))`: "9: sma(close, 9000) needs more than 1000000 candles",
		strings.Repeat("1", 4001):    "0: the expression is longer than 4000 characters",
	} {
		_, _, err := compiled(t, text)
		if assert.Error(t, err, text) {
			assert.Equal(t, want, err.Error()[:min(len(want), len(err.Error()))], text)
		}
	}
}
