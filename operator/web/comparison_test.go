package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

func TestHoldingIsComparedOnOneBasisWhateverIsDeposited(t *testing.T) {
	d := inMemory(t, "main")
	shown := func() *comparison { return get[struct{ Holding *comparison }](d, "overview").Holding }
	assert.Nil(t, shown())
	start := d.books.State().Status
	at := func(minutes int64, rise float64, events ...books.Event) {
		seen := start
		seen.Time, seen.Timeframe, seen.Tokens = start.Time+60*minutes, time.Minute, []books.TokenStatus{{Symbol: "WETH", Price: rise * 2100.123456}}
		for _, e := range append(events, &books.Observed{Status: seen}) {
			require.NoError(t, d.books.Apply(e))
		}
		require.NoError(t, d.books.Commit(t.Context()))
	}
	// A fifth of the million is held for half of the time, while the price rises by a tenth.
	_, buy := d.swap(trade.Buy, "210012.3456")
	buy.Quantity, buy.GasCost = weth.MustParse("100"), usdc.Zero()
	at(10, 1)
	at(20, 1.1, buy, &books.Confirmed{Entries: 1})
	c := shown()
	exposure := 231013.58 / 1021001.23 / 2
	assert.InDelta(t, 2.1001, c.Agent.ReturnPct, 1e-4)
	assert.InDelta(t, 100*exposure, c.Agent.ExposurePct, 1e-4)
	assert.InDelta(t, 10, c.WholeWallet.ReturnPct, 1e-9)
	assert.InDelta(t, 10*exposure, c.SameExposure.ReturnPct, 1e-4)
	assert.InDeltaSlice(t, []float64{0, 0, 100_000}, c.WholeWalletGains, 1e-6)
	assert.Equal(t, "strategy", c.Better)

	at(30, 1.1, &books.Counted{Place: d.place(), Token: usdc, Balance: usdc.MustParse("5000000"), Rate: dollar})
	at(40, 1.1, &books.Counted{Place: d.place(), Token: usdc, Balance: usdc.Zero(), Rate: dollar})
	later := shown()
	assert.InDelta(t, c.Agent.ReturnPct, later.Agent.ReturnPct, 1e-9)
	assert.Zero(t, later.Agent.MaxDrawdownPct)
	assert.InDelta(t, 100_000, later.WholeWalletGains[4], 1e-6)
}

func TestTheComparisonStartsAfterAnEarlierReleasesSamples(t *testing.T) {
	state := &books.State{Status: books.Status{Tokens: []books.TokenStatus{{Symbol: "WETH"}}}}
	c := compare(state, []books.Sample{
		{Time: 100, Prices: map[string]float64{"WETH": 1}},
		{Time: 200, Profit: 7, Equity: 1000, Growth: 1, Prices: map[string]float64{"WETH": 2}},
		{Time: 300, Profit: 7, Equity: 1000, Growth: 1, Prices: map[string]float64{"WETH": 3}},
	})
	assert.EqualValues(t, 200, c.Since)
	assert.Equal(t, []float64{7, 507}, c.WholeWalletGains)
}
