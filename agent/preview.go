package agent

import (
	"context"
	"fmt"
	"math"

	"zqagent/decision"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Preview returns the question that a model would be asked about each token at a chain state,
// given a state. It fetches candles, needs no lease and changes nothing stored.
func (a *Agent) Preview(ctx context.Context, state *books.State, look *trade.ChainState) ([]decision.Request, error) {
	m := a.market
	if m.charts == nil {
		m.keepCharts()
	}
	for _, feed := range m.feeds {
		candles, err := readSource(ctx, a.parts.Candles, feed.token, feed.last.Time, look.Time)
		if err != nil {
			return nil, err
		}
		m.queue(a.parts.Now(), feed, candles, look.Time, nil)
	}
	for _, feed := range m.inputs.feeds {
		m.inputs.refresher(feed, market.CandleOpen(look.Time, a.period))(ctx)(nil) // one that fails shows as missing
	}
	a.decisions.modelDecidesAlone = a.Strategy == nil
	a.decisions.valueAtClose(state, look)
	requests := make([]decision.Request, len(a.Tokens))
	for _, t := range a.decisions.deciders[:len(a.Tokens)] {
		_, _ = m.read(t.tokenSeries, math.MaxInt64, func(*market.Candle, bool) error { return nil })
		if !t.indicators.Ready() {
			return nil, fmt.Errorf("%s has %d of the %d candles that a decision needs; wait, "+
				"or choose another market.source",
				t.Symbol, t.indicators.Len(), market.WarmupCandles)
		}
	}
	a.decisions.sumClaims(state)
	for i, t := range a.decisions.deciders[:len(a.Tokens)] {
		a.decisions.buildRequest(&requests[i], state, look, t)
	}
	return requests, nil
}
