package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"zqagent/agent/risk"
	"zqagent/decision/learning"
	"zqagent/decision/strategy"
	"zqagent/decision/tools"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/market/feed"
	"zqagent/trade"
)

const (
	// fetchPause spares a source that had nothing new, or failed.
	fetchPause = 10 * time.Second
	// lateCandleWait is how long one token's decision waits for another's candle.
	lateCandleWait = 30 * time.Second
)

// marketData fetches candles and inputs, and runs them through the indicators and the strategy.
type marketData struct {
	*shared
	// program is the user's strategy, or the one that stands in for it.
	program *strategy.Program
	// series has one for each token. feeds has those tokens' too, and then the watched ones'.
	series []*tokenSeries
	feeds  []*candleFeed
	inputs *inputFeeds
	charts *tools.Charts // nil without a model
	// signalsUntil is the id of the last signal that was read from the store.
	signalsUntil int64
}

// tokenSeries is one token's candles, as far as they have been read.
type tokenSeries struct {
	token
	feed *candleFeed
	// unread are fetched, and not yet in the indicators.
	unread []market.Candle
	// inputs are as this token sees them, and signals are those that it may have yet to decide on.
	inputs  *feed.Inputs
	signals []market.Signal
	// others are the tokens that the strategy names with of(), or compares this one with.
	others     []otherToken
	indicators *market.Series
	reading    market.Reading // at the last candle read
	runner     *strategy.Runner
	// primer has played the history, until the paper account starts.
	primer *learning.Primer
}

// candleFeed fetches one token's candles.
type candleFeed struct {
	token trade.Token
	// last is the newest candle fetched, and readers are the queues that each new one joins.
	last    market.Candle
	readers []*[]market.Candle
	// chart is what a model is shown of it, or nil without a model.
	chart *tools.Chart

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

func symbolOf(t trade.Token) string { return t.Symbol }

func newMarketData(s *shared) *marketData {
	m := &marketData{shared: s, program: s.Strategy.Among(lists.Map(s.Tokens, symbolOf))}
	if m.program == nil {
		m.program = strategy.Fallback(s.Timeframe, s.hasModel())
	}
	m.inputs = newInputFeeds(s, m.program)
	for _, t := range s.tokens {
		m.series = append(m.series, &tokenSeries{token: t, inputs: s.parts.Inputs.For(t.Symbol)})
	}
	m.startOver()
	return m
}

// startOver forgets every candle, so that they are fetched and read from the beginning.
func (m *marketData) startOver() {
	m.feeds = nil
	for _, t := range m.series {
		t.feed = &candleFeed{token: t.Token, readers: []*[]market.Candle{&t.unread}}
		t.indicators, t.unread, t.others, t.primer = market.NewSeries(m.Timeframe), nil, nil, nil
		t.runner = m.program.NewRunner(t.Symbol, t.inputs.Value)
		t.runner.ExpectSignals(t.inputs.Momentary())
		m.feeds = append(m.feeds, t.feed)
	}
	for _, watched := range m.Watched {
		if !slices.Contains(m.ExitOnly, watched) {
			m.feeds = append(m.feeds, &candleFeed{token: watched})
		}
	}
	for _, t := range m.series {
		for _, feed := range m.feeds {
			if feed != t.feed && m.program.Reads(feed.token.Symbol) {
				t.others = append(t.others, otherToken{feed: feed})
			}
		}
		for i := range t.others {
			other := &t.others[i]
			other.feed.readers = append(other.feed.readers, &other.unread)
		}
	}
	if m.hasModel() {
		m.keepCharts()
	}
}

// keepCharts has each feed keep the past that a model is shown.
func (m *marketData) keepCharts() {
	m.charts = new(tools.Charts)
	for _, feed := range m.feeds {
		feed.chart = tools.NewChart(feed.token.Symbol, m.Timeframe)
		m.charts.All = append(m.charts.All, feed.chart)
	}
}

// fetch asks for the candles that should have closed, and for their inputs.
// deciding is set while a question or an answer rests on the candles that were read.
func (m *marketData) fetch(ctx context.Context, c *cycle, deciding func() bool) {
	m.receiveSignals(ctx, c)
	if len(m.inputs.feeds) > 0 {
		m.inputs.fetch(ctx, c)
		// An input's history may come after the candles were read. They are then read again,
		// so that the strategy's averages are those of any other start.
		started := slices.ContainsFunc(m.series, func(t *tokenSeries) bool { return t.indicators.Len() > 0 })
		if (!started || !m.fetchingCandles() && !deciding()) && m.inputs.gainedHistory() && started {
			m.startOver()
		}
	}
	for _, feed := range m.feeds {
		m.fetchCandles(ctx, c, feed)
	}
}

func (m *marketData) fetchCandles(ctx context.Context, c *cycle, feed *candleFeed) {
	after, until, source := feed.last.Time, c.look.Time, m.parts.Candles
	switch {
	case feed.fetching || until < after+2*m.period:
	case m.parts.Await:
		candles, err := readSource(ctx, source, feed.token, after, until)
		m.queue(c.now, feed, candles, until, err)
	case !c.now.Before(feed.fetchAfter):
		feed.fetching, feed.startedAt = true, c.now
		m.background.start(func(ctx context.Context) result {
			candles, err := readSource(ctx, source, feed.token, after, until)
			return func(c *cycle) { m.queue(c.now, feed, candles, until, err) }
		})
	}
}

// readSource keeps a source's bug from ending the process, and with it the exits.
func readSource(
	ctx context.Context, source market.CandleSource, token trade.Token, after, until int64,
) (candles []market.Candle, err error) {
	defer func() {
		if bug := recover(); bug != nil {
			candles, err = nil, fmt.Errorf("internal error in the source: %v", bug)
		}
	}()
	return source.Candles(ctx, token, after, until)
}

// queue hands fetched candles to their readers. An impossible one leaves a gap.
func (m *marketData) queue(now time.Time, feed *candleFeed, candles []market.Candle, until int64, err error) {
	before := feed.last.Time
	for _, queue := range feed.readers {
		*queue = slices.Grow(*queue, len(candles))
	}
	for i := range candles {
		c := &candles[i]
		impossible := c.Check()
		if c.Time+m.period > until {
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
		feed.fetchAfter = now.Add(min(m.Interval, fetchPause))
	}
}

// read moves a token's indicators on through its unread candles, and calls closed after each.
// It stops at one for which the strategy needs an input, or another token's candle, that may still come.
func (m *marketData) read(
	t *tokenSeries, now int64, closed func(c *market.Candle, newest bool) error,
) (n int, err error) {
	for ; err == nil && n < len(t.unread) && !m.inputs.awaited && !m.awaitsOthers(t, t.unread[n].Time, now); n++ {
		c := &t.unread[n]
		for k := range t.others {
			other := &t.others[k]
			for ; len(other.unread) > 0 && other.unread[0].Time <= c.Time; other.unread = other.unread[1:] {
				t.runner.AddOther(other.feed.token.Symbol, other.unread[0])
			}
		}
		t.indicators.Add(*c)
		t.runner.Add(*c)
		err = closed(c, n == len(t.unread)-1)
	}
	if n > 0 {
		t.unread, t.reading = append(t.unread[:0], t.unread[n:]...), t.indicators.Reading()
	}
	return n, err
}

// awaitsOthers reports whether a token that the strategy names may yet get its candle of some time.
func (m *marketData) awaitsOthers(t *tokenSeries, opens, now int64) bool {
	for k := range t.others {
		patience := m.period + min(m.period/2, seconds(risk.ShortestAnswerLife))
		feed := t.others[k].feed
		if feed.last.Time < opens && !m.parts.Await && (feed.fetching || now < opens+patience) {
			return true
		}
	}
	return false
}

// awaitsLateCandles reports whether a strategy should wait a moment, so that it judges
// all its tokens together and in their order.
func (m *marketData) awaitsLateCandles(now time.Time) bool {
	return !m.program.IsFallback && slices.ContainsFunc(m.feeds, func(f *candleFeed) bool {
		return f.fetching && now.Sub(f.startedAt) < lateCandleWait
	})
}

func (m *marketData) hasUnread() bool {
	return slices.ContainsFunc(m.series, func(t *tokenSeries) bool { return len(t.unread) > 0 })
}

func (m *marketData) fetchingCandles() bool {
	return slices.ContainsFunc(m.feeds, func(f *candleFeed) bool { return f.fetching })
}

func (m *marketData) fetching() bool { return m.fetchingCandles() || m.inputs.fetching() }

func (m *marketData) raiseAlerts() {
	for _, feed := range m.feeds {
		if symbol := feed.token.Symbol; feed.err != nil {
			m.alerts.raise("candles "+symbol, "the candles of "+symbol+" are incomplete: "+feed.err.Error())
		}
	}
}
