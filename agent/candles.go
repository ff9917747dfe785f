package agent

import (
	"context"
	"fmt"
	"time"

	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/trade"
)

// fetchPause spares a source that had nothing new, or failed.
const fetchPause = 10 * time.Second

// fetch asks for the token's candles once another should have closed.
func (a *Agent) fetch(ctx context.Context, look *trade.Look, t *token) {
	after, until := t.series.Last().Time, look.Time
	if t.fetching || until < after+2*a.period {
		return
	}
	if a.parts.Await {
		candles, err := a.parts.Candles.Candles(ctx, t.Token, after, until)
		a.addCandles(t, candles, err)
		return
	}
	if a.now.Before(t.fetchAfter) {
		return
	}
	t.fetching = true
	source, token := a.parts.Candles, t.Token
	a.runAsync(func(ctx context.Context) func() {
		candles, err := source.Candles(ctx, token, after, until)
		return func() { a.addCandles(t, candles, err) }
	})
}

// addCandles adds fetched candles to a series, up to the first that is impossible.
func (a *Agent) addCandles(t *token, candles []market.Candle, err error) {
	before := t.series.Len()
	for _, c := range candles {
		if bad := c.Check(); bad != nil {
			err = fmt.Errorf("the candle of %s is broken: %w", plain.Stamp(c.Time), bad)
			break
		}
		t.series.Add(c)
	}
	t.fetching, t.fetchErr = false, err
	if t.series.Len() > before {
		t.reading = t.series.Reading()
	}
	if err != nil || t.series.Len() == before {
		t.fetchAfter = a.now.Add(min(a.Interval, fetchPause))
	}
}
