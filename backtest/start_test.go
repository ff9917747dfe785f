package backtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/plain"
	"zqagent/market"
)

// doubling rises from 100 to 200 by the close of its 200th candle, and stays there.
func doubling(n int) []market.Candle {
	candles := flat(n, 200)
	for i := range 200 {
		open, last := 100+float64(i)/2, 100+float64(i+1)/2
		candles[i] = candle(i, open, last, open, last)
	}
	return candles
}

func TestEverythingStartsWhenTheStrategyFirstCanBuy(t *testing.T) {
	const never, slow = "close < 0", "close >= sma(close, 200)"
	for text, closed := range map[string]int{
		`weight: "` + slow + ` ? 1 : 0"`:                                 200,
		"enter: " + never + " and " + slow:                               200,
		"enter: not (close > 0 or " + slow + ")":                         200,
		`weight: "0.5 * (` + never + " and " + slow + ` ? 1 : 0)"`:       200,
		`weight: "close < 0 ? close / sma(close, 200) : 0"`:              200,
		`enter: "holding ? close > 0 : ` + slow + `"`:                    200,
		"enter: close > 0\nexit: " + slow:                                200,
		"enter: close > 0\nsize: sma(close, 200) / close * cash / 2":     200,
		"enter: close > 0\nstop: sma(close, 200) / 2":                    200,
		"enter: close > 0\ntarget: sma(close, 200) * 9":                  200,
		"enter: close < sma(close, 150) or " + slow:                      150,
		"enter: close < (sma(close, 200) ?? sma(close, 120))":            120,
		"values:\n  unused: sma(close, 200)\nenter: " + never:            market.WarmupCandles,
		`enter: "holding ? close < entry * 0.9 : close < sma(close, 5)"`: market.WarmupCandles,
	} {
		candles := doubling(300)
		r := play(t, strategyPlan(t, text, candles))
		held := 100 * (200/candles[closed-1].Close - 1)
		assert.Equal(t, []int64{opens(closed), opens(closed)}, []int64{r.From.Unix(), r.Series.Times[0]}, text)
		assert.InDeltaSlice(t, []float64{held, held},
			[]float64{r.BuyAndHoldPct, r.BesideHolding.WholeWallet.ReturnPct}, 1e-9, text)
		assert.Equal(t, []int{300, closed}, []int{r.Candles, r.WarmupCandles}, text)
		assert.Contains(t, r.headline(), "from "+plain.Time(opens(closed)), text)
	}
}

func TestAStartWaitsForATokenThatIsOnlyRead(t *testing.T) {
	plan := strategyPlan(t, `enter: of("BBB", close > sma(close, 50))`, doubling(300), flat(300, 1)[150:])
	s := &plan.Settings
	s.Tokens, s.Watched, plan.Candles, plan.WatchedCandles = s.Tokens[:1], s.Tokens[1:], plan.Candles[:1],
		plan.Candles[1:]
	r := play(t, plan)
	assert.Equal(t, opens(200), r.From.Unix())
	assert.Zero(t, r.BesideHolding.WholeWallet.ReturnPct)
	assert.Equal(t, [][]string{{"AAA"}, {"BBB"}}, [][]string{r.Traded, r.OnlyRead})
	assert.Contains(t, r.headline(), "Traded: AAA. Only read, and never bought: BBB.")
	assert.Contains(t, strings.Join(r.Warnings, " "), "lacks a value that a buy needs until "+plain.Stamp(opens(200)))
}

func TestHoldingBuysALateTokenWhenTheStrategyFirstCan(t *testing.T) {
	late := doubling(250)
	for i := range late {
		late[i].Time = opens(100 + i)
	}
	r := play(t, strategyPlan(t, "enter: close > sma(close, 200)", flat(350, 1), late))
	assert.Zero(t, r.BesideHolding.WholeWallet.ReturnPct)
	assert.Contains(t, strings.Join(r.Warnings, " "), "traded from "+plain.Stamp(opens(300))+", after 200 candles")
}

func TestAStrategyThatNeverCanBuyIsSetBesideNoHolding(t *testing.T) {
	r := play(t, strategyPlan(t, "enter: close > sma(close, 400)", doubling(300)))
	assert.Zero(t, r.BesideHolding.WholeWallet.ReturnPct)
	assert.Contains(t, r.headline(), "could trade yet. Traded: nothing.")
	assert.Contains(t, r.Warnings[0], "needs 400 candles")
	require.NoError(t, r.WriteHTML(&strings.Builder{}))
}

func TestAVariantThatStartsOnAnotherDaySaysSo(t *testing.T) {
	r := play(t, strategyPlan(t, "enter: close > sma(close, 100)", doubling(300)))
	r.Compare([]*Report{play(t, strategyPlan(t, "enter: close > sma(close, 200)", doubling(300)))})
	assert.Zero(t, r.Compared[0].BesideHolding.WholeWallet.ReturnPct)
	assert.Contains(t, strings.Join(r.Warnings, " "), "It starts at "+plain.Stamp(opens(200)))
}
