package strategy

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAValueReadsItsOwnPast(t *testing.T) {
	for values, want := range map[string][]float64{
		"x: max(x[1] ?? 0, close)":                             {4, 4, 4, 8},
		"x: (x[2] ?? 0) + close":                               {4, 2, 6, 10},
		"x: x[1] + 1":                                          {none, none, none, none},
		"x: (y[1] ?? 0) + 1\n  y: x * 2":                       {1, 3, 7, 15},
		"x: y + 1\n  y: (x[1] ?? 0) * 2":                       {1, 3, 7, 15},
		"x: (x[1] ?? 1) + (y[1] ?? 0) + 0 * y\n  y: x[1] ?? 1": {1, 2, 3, 5},
		"x: not (x[1] ?? false)":                               {1, 0, 1, 0},
		"x: (x[1] ?? false) or close < 3":                      {0, 1, 1, 1},
		"x: sma(x[1] ?? 0, 1) + 1":                             {1, 2, 3, 4},
		"x: at(\"2h\", y)\n  y: (y[1] ?? 0) + 1":               {none, 1, 1, 2},
	} {
		p := program(t, "enter: true\nvalues:\n  "+values)
		var got []float64
		for _, row := range valuesOf(p.NewRunner("WETH", nil), flat(4, 2, 2, 8), nil) {
			got = append(got, row[0])
		}
		requireSeries(t, want, got, values)
		assert.True(t, p.Remembers())
	}
	assert.False(t, program(t, "enter: x[1] > 0\nvalues: {x: close}").Remembers())
}

func TestACircleWithinOneCandleIsRefused(t *testing.T) {
	for values, want := range map[string]string{
		"x: x + 1":                    "as in x[1], but not its present",
		"x: x[0] + 1":                 "own past is 0; it must be from 1",
		"x: x[1] + y\n  y: x":         "x → y → x",
		"x: (x[1] ?? 0) + cash":       "have no history",
		"x: y[1] ?? 0\n  y: x + cash": "have no history",
	} {
		_, err := Parse("test.yaml", "enter: true\nvalues:\n  "+values, nil)
		assert.ErrorContains(t, err, want, values)
	}
}

// The counts are those of a calculation that shares no code with ours.
func TestSupertrendTurnsUpAsOftenAsItShould(t *testing.T) {
	page, err := os.ReadFile("../../docs/examples.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)## Supertrend.*?```yaml\n(.*?)```").FindSubmatch(page)
	byHand := program(t, string(example[1]))
	for file, want := range map[string]float64{"eth-usd-1d.csv": 45, "btc-usd-1d.csv": 60} {
		candles := sharedCandles(t, file)
		builtIn := seriesOf(t, "close > supertrend(10, 3)", candles, nil)
		var written []float64
		for _, row := range valuesOf(byHand.NewRunner("WETH", nil), candles, nil) {
			written = append(written, row[len(row)-1])
		}
		require.True(t, slices.Equal(builtIn[95:], written[95:]), file)
		upturns := 0.0
		for i := 95; i < len(candles); i++ {
			upturns += max(0, written[i]-written[i-1])
		}
		assert.InDelta(t, want, upturns, 1, file)
	}
}
