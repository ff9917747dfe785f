package agent

import (
	"context"
	"fmt"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/market"
	"zqagent/trade"
)

// Preview returns the question that would be asked about each token at a look,
// given a state. It fetches candles, needs no lease and changes nothing stored.
func (a *Agent) Preview(ctx context.Context, state *books.State, look *trade.Look) ([]decision.Request, error) {
	requests := make([]decision.Request, len(a.tokens))
	for i := range a.tokens {
		t := &a.tokens[i]
		candles, err := a.parts.Candles.Candles(ctx, t.Token, t.series.Last().Time, look.Time)
		a.addCandles(t, candles, err)
		if t.fetchErr != nil {
			return nil, t.fetchErr
		}
		if !t.series.Ready() {
			return nil, fmt.Errorf("%s has %d of the %d candles that a decision needs; wait, or choose another market.source",
				t.Symbol, t.series.Len(), market.WarmupCandles)
		}
		a.buildRequest(&requests[i], state, look, t)
	}
	return requests, nil
}
