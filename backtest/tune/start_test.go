package tune

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/backtest"
)

func TestEachSettingIsMeasuredFromWhenItFirstCanTrade(t *testing.T) {
	const text = "params:\n  n: {value: 250, min: 200, max: 300, step: 50}\nenter: close > close[1] and " +
		"sma(close, n) > 0\nexit: close < close[1]"
	for _, summerTime := range []bool{false, true} { // which has the cycle play every setting
		candles := walk(1, 900, cycle(30))
		for i := 800; summerTime && i < len(candles); i++ {
			candles[i].Time -= 3600
		}
		plan := newPlan(t, text, candles)
		report := runSearch(t, plan, usual())
		assert.Equal(t, int64(epoch+200*period), report.From.Unix())
		assert.Equal(t, []string{"T0"}, report.Traded)
		assert.InDelta(t, epoch+450*period, report.Folds[0].From.Unix(), 24*3600,
			"a quarter of what the slowest setting leaves")
		require.Len(t, report.Top, 3)
		for _, ranked := range report.Top {
			program, err := (&search{plan: plan}).compile(ranked.Params)
			require.NoError(t, err)
			alone, err := backtest.Run(t.Context(), (&search{plan: plan}).planFor(program))
			require.NoError(t, err)
			assert.Equal(t, epoch+int64(ranked.Params["n"])*period, alone.From.Unix())
			assert.InDelta(t, *alone.Sharpe, *ranked.Score, 1e-4)
		}
	}
}
