package agent

import (
	"context"
	"fmt"
	"math"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/internal/timeframe"
	"zqagent/market"
	"zqagent/trade"
)

// Preview returns the question that would be asked about each token at a look,
// given a state. It fetches candles, needs no lease and changes nothing stored.
func (a *Agent) Preview(ctx context.Context, state *books.State, look *trade.Look) ([]decision.Request, error) {
	if a.charts == nil {
		a.keepCharts()
	}
	for _, feed := range a.feeds {
		candles, err := fetchCandles(ctx, a.parts.Candles, feed.token, feed.last.Time, look.Time)
		if err != nil {
			return nil, err
		}
		a.queueCandles(feed, candles, look.Time, nil)
	}
	for _, feed := range a.inputs {
		a.inputRefresher(feed, timeframe.Open(look.Time, a.period))(ctx)() // one that fails shows as missing
	}
	a.valueAtClose(state, look)
	requests := make([]decision.Request, len(a.Tokens))
	for i, t := range a.tokens[:len(a.Tokens)] {
		for read := 0; a.nextCandle(t, read, math.MaxInt64); read++ {
			t.reading = t.series.Reading()
		}
		t.unread = nil
		if !t.series.Ready() {
			return nil, fmt.Errorf("%s has %d of the %d candles that a decision needs; wait, or choose another market.source",
				t.Symbol, t.series.Len(), market.WarmupCandles)
		}
		a.buildRequest(&requests[i], state, look, t)
	}
	return requests, nil
}
