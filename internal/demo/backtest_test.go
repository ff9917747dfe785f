package demo

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/agent/backtest"
	"zqagent/configs"
	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/testenv"
	"zqagent/market"
	"zqagent/market/candlefile"
)

// backtestDiary notes each decision, without its time: the demo's clock is its chain's.
type backtestDiary []string

func (d *backtestDiary) note(c *books.Commit) {
	for _, e := range c.Decisions {
		*d = append(*d, fmt.Sprintf("%s at %.2f in %s by %s: %s [%s]", e.Action, e.Price, e.Setup, e.Provider, e.Reasoning, e.Gate))
	}
}

func TestBacktestAtClosesDecidesAsTheDemoDoes(t *testing.T) {
	const steps = 300
	flags := []string{"WETH=" + testenv.Shared(t, "data/clean/eth-usd-1h.csv")}
	demoCosts := []string{"ZQ_BACKTEST_FEE_PCT=0.3", "ZQ_BACKTEST_SLIPPAGE_PCT=0", "ZQ_BACKTEST_GAS_USD=0.003", "ZQ_BACKTEST_WALLET_STAKES=100"}
	a, err := app.New(configs.Source{Environ: demoCosts}, io.Discard)
	require.NoError(t, err)
	defer a.Close()
	series, err := a.ReadCandles(flags, candlefile.Options{})
	require.NoError(t, err)

	var onPaper, onChain backtestDiary
	plan, err := a.BacktestPlan("", &app.BacktestOptions{Candles: flags, AtClose: true, Until: series[0].Candles[market.WarmupCandles+steps+1].Time})
	require.NoError(t, err)
	plan.Watch = onPaper.note
	report, err := backtest.Run(t.Context(), plan)
	require.NoError(t, err)

	demo, err := New(t.Context(), a, series, steps, 1, false)
	require.NoError(t, err)
	demo.Books.Watch(onChain.note)
	require.NoError(t, demo.Play(t.Context(), steps))

	require.Greater(t, len(onChain), steps)
	assert.Equal(t, onChain, onPaper[:len(onChain)])
	performance := demo.Books.State().Performance
	require.GreaterOrEqual(t, performance.Trades, 10)
	assert.NotZero(t, report.Blocked["lock"])
	assert.NotZero(t, report.Blocked["pattern_veto"])
	report.ListTrades()
	profit := 0.0
	for _, trip := range report.TradeList[:performance.Trades] {
		profit += trip.ProfitPct // of a stake of 100
	}
	assert.InDelta(t, performance.Profit.Float(), profit, 0.05)
}
