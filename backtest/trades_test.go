package backtest

import (
	"encoding/json"
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// written returns a report for a terminal and for a browser, each on one line.
func written(t *testing.T, r *Report) []string {
	var text, page strings.Builder
	r.Write(&text)
	require.NoError(t, r.WriteHTML(&page))
	return []string{strings.Join(strings.Fields(text.String()), " "), html.UnescapeString(page.String())}
}

func TestTheWorstFallMonthAndTradeAreNamedInEveryForm(t *testing.T) {
	// The trade of February falls by 2 and is stopped out at 3, and the next one makes that up.
	candles := flat(1600, 100)
	candles[101], candles[801] = candle(101, 100, 105, 100, 100), candle(801, 100, 100, 98, 98)
	candles[802], candles[1501] = candle(802, 98, 100, 90, 100), candle(1501, 100, 105, 100, 100)
	plan := newPlan(script(map[int]trade.Action{100: trade.Buy, 800: trade.Buy, 1500: trade.Buy}), candles)
	plan.Wallet = usdc.MustParse("1000")
	r := play(t, plan)
	for _, form := range written(t, r) {
		assert.Contains(t, form, "0.30%, from a peak on 2024-02-03 09:00 to a bottom on 2024-02-03 11:00. It "+
			"had recovered on 2024-03-03 14:00")
		assert.Contains(t, form, "2024-02, with -0.30%")
		assert.Contains(t, form, "#2, in AAA from 2024-02-03 09:00 to 2024-02-03 11:00, with -3.00 USDC")
	}
	encoded, err := json.Marshal(r)
	require.NoError(t, err)
	assert.Contains(t, string(encoded),
		`"start":"2024-02-03T09:00:00Z","bottom":"2024-02-03T11:00:00Z","recovered":"2024-03-03T14:00:00Z"}`)
	assert.Contains(t, string(encoded), `"worst_month":{"period":"2024-02"`)
	assert.Contains(t, string(encoded), `"worst_trade":{"number":2,`)
}

func TestBuysThatAreNeverSoldAreOneTradeWithAClosingSale(t *testing.T) {
	r := play(t, strategyPlan(t, "enter: hour == 0\nmax_buys: 100", flat(96+9*24, 100)))
	require.Len(t, r.TradeList, 1)
	assert.Equal(t, []any{10, 1, true, 10},
		[]any{r.Swaps, r.ClosingSales, r.TradeList[0].ClosingSale, len(r.TradeList[0].Swaps)})
	forms := written(t, r)
	for _, form := range forms {
		assert.Contains(t, form, "a verdict needs 60 swaps and 30 days, and this has 10 and 10")
		assert.Contains(t, form, "2024-01-14 00:00 closing sale")
		assert.NotRegexp(t, "force_exit|round trip", form)
	}
	assert.Regexp(t, `class="marks square"><svg [^>]*><path [^>]*></svg></g>`, forms[1])
}

func TestEveryFigureIsAfterTheModelsBill(t *testing.T) {
	plan := strategyPlan(t, "enter: hour == 0\nexit: held >= 3",
		walk(1, 96+40*24, func(int) (float64, float64) { return 0.002, 0.001 }))
	confirmedBy(t, plan, billed{func(string) trade.Action { return trade.Buy }, "2"})
	r := play(t, plan)
	require.True(t, r.profit > 0 && r.profit < 80, "the bill turns a gain of %v into a loss", r.profit)
	top, net := r.BesideHolding.Strategy, r.profit-80
	assert.InDeltaSlice(t, []float64{net, net, net / 100, net / 100, *top.Sharpe, top.MaxDrawdownPct,
		top.MaxDrawdownPct, *top.CAGRPct},
		[]float64{r.NetProfit, r.Series.Strategy().End() - r.Wallet, r.ProfitPct, top.ReturnPct, *r.Sharpe,
			r.MaxDrawdownPct, r.DeepestFall.DepthPct, *r.CAGRPct}, 1e-4)
	text := written(t, r)[0]
	assert.Contains(t, text, "Final balance "+plain.Money(r.Wallet+net))
	assert.Regexp(t, `Model bill -80.00 -0.80 TOTAL 40 \S+ `+plain.Money(net), text)
}

func TestTheWorstTradeIsOnThePageHoweverManyFollowIt(t *testing.T) {
	candles := flat(96+2*tradesShownMax+100, 100)
	candles[96] = candle(96, 100, 100, 90, 100)
	r := play(t, strategyPlan(t, "enter: close > 0\nexit: close > 0\nstop: close * 0.95", candles))
	require.Greater(t, r.Trades, tradesShownMax+1)
	shown := r.shownTrips()
	assert.Equal(t, []int{1, 1, r.Trades, tradesShownMax + 1},
		[]int{r.WorstTrade.Number, shown[0].number, shown[len(shown)-1].number, len(shown)})
}
