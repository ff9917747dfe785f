package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"zqagent/internal/chart"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// fetchPause spares a source that had nothing new, or failed.
	fetchPause = 10 * time.Second
	// lateCandleWait is how long one token's decision waits for another's candle.
	lateCandleWait = 30 * time.Second
)

// candleFeed fetches one token's candles.
type candleFeed struct {
	token trade.Token
	// last is the newest candle fetched, and readers the queues that each new one joins.
	last    market.Candle
	readers []*[]market.Candle
	// chart is what a model is shown of it, or nil without a model.
	chart *chart.Chart

	fetching   bool
	startedAt  time.Time
	fetchAfter time.Time
	err        error
}

// otherToken is the candles of a token that a strategy names, as one runner reads them.
type otherToken struct {
	feed   *candleFeed
	unread []market.Candle
}

// connectFeeds gives each token its own candles, and those that its strategy reads.
func (a *Agent) connectFeeds() {
	for _, t := range a.tokens {
		t.feed = &candleFeed{token: t.Token, readers: []*[]market.Candle{&t.unread}}
		a.feeds = append(a.feeds, t.feed)
	}
	if a.Strategy == nil {
		return
	}
	for _, watched := range a.Watched {
		if !slices.Contains(a.ExitOnly, watched) {
			a.feeds = append(a.feeds, &candleFeed{token: watched})
		}
	}
	for _, t := range a.tokens {
		t.runner = a.Strategy.NewRunner(t.Symbol, a.parts.Inputs.Value)
		for _, feed := range a.feeds {
			if feed != t.feed && slices.ContainsFunc(a.Strategy.Others(), func(name string) bool { return strings.EqualFold(name, feed.token.Symbol) }) {
				t.others = append(t.others, otherToken{feed: feed})
			}
		}
		for i := range t.others {
			other := &t.others[i]
			other.feed.readers = append(other.feed.readers, &other.unread)
		}
	}
}

// keepCharts has each feed keep the past that a model is shown.
func (a *Agent) keepCharts() {
	a.charts = new(chart.Charts)
	for _, feed := range a.feeds {
		feed.chart = chart.New(feed.token.Symbol, a.Timeframe)
		a.charts.All = append(a.charts.All, feed.chart)
	}
}

// readCandles fetches what should have closed, and runs what has arrived through the
// indicators and the strategy.
func (a *Agent) readCandles(ctx context.Context, look *trade.Look) error {
	if len(a.inputs) > 0 {
		a.awaitsInputs = a.readInputs(ctx, look)
		a.catchUpWithInputs()
	}
	for _, feed := range a.feeds {
		a.fetch(ctx, feed, look.Time)
	}
	if a.Strategy != nil && slices.ContainsFunc(a.tokens, func(t *token) bool { return len(t.unread) > 0 }) {
		a.valueAtClose(a.books.State(), look)
	}
	for _, t := range a.tokens {
		a.noteUnwatched(look, t)
		if err := a.followCandles(ctx, look, t); err != nil {
			return err
		}
	}
	return nil
}

// fetch asks for candles once another should have closed.
func (a *Agent) fetch(ctx context.Context, feed *candleFeed, until int64) {
	after, source := feed.last.Time, a.parts.Candles
	switch {
	case feed.fetching || until < after+2*a.period:
	case a.parts.Await:
		candles, err := fetchCandles(ctx, source, feed.token, after, until)
		a.queueCandles(feed, candles, until, err)
	case !a.now.Before(feed.fetchAfter):
		feed.fetching, feed.startedAt = true, a.now
		a.runAsync(func(ctx context.Context) func() {
			candles, err := fetchCandles(ctx, source, feed.token, after, until)
			return func() { a.queueCandles(feed, candles, until, err) }
		})
	}
}

// fetchCandles keeps a source's bug from ending the process, and with it the exits.
func fetchCandles(ctx context.Context, source CandleSource, token trade.Token, after, until int64) (candles []market.Candle, err error) {
	defer func() {
		if bug := recover(); bug != nil {
			candles, err = nil, fmt.Errorf("internal error in the source: %v", bug)
		}
	}()
	return source.Candles(ctx, token, after, until)
}

// queueCandles hands fetched candles to their readers. An impossible one leaves a gap.
func (a *Agent) queueCandles(feed *candleFeed, candles []market.Candle, until int64, err error) {
	before := feed.last.Time
	for _, queue := range feed.readers {
		*queue = slices.Grow(*queue, len(candles))
	}
	for i := range candles {
		c := &candles[i]
		impossible := c.Check()
		if c.Time+a.period > until {
			impossible = errors.New("it has not closed yet")
		}
		switch {
		case impossible != nil:
			err = fmt.Errorf("the candle of %s is broken, and was left out: %w", plain.Stamp(c.Time), impossible)
		case c.Time > feed.last.Time || feed.last.Close == 0:
			feed.last = *c
			if feed.chart != nil {
				feed.chart.Add(*c)
			}
			for _, queue := range feed.readers {
				*queue = append(*queue, *c)
			}
		}
	}
	feed.fetching, feed.err = false, err
	if err != nil || feed.last.Time == before {
		feed.fetchAfter = a.now.Add(min(a.Interval, fetchPause))
	}
}
