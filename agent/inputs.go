package agent

import (
	"context"
	"slices"
	"time"

	"zqagent/internal/input"
	"zqagent/internal/retry"
	"zqagent/internal/timeframe"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// inputWaitHolding is how long a new candle waits for the inputs while a position is
	// open, since the candle may signal a sale. Otherwise it waits for inputWait.
	inputWaitHolding = 2 * time.Second
	inputWait        = 2 * time.Minute
	// inputRetry is the time between tries at an input that has failed.
	inputRetry = time.Minute
)

// inputFeed fetches one input, once for each candle.
type inputFeed struct {
	*input.Input
	// fetchedFor is the close of the candle that the last good fetch was for.
	fetchedFor int64
	fetching   bool
	failing    bool
	startedAt  time.Time
	// hasHistory is set once the strategy reads its candles with the input's past at hand.
	hasHistory bool
}

// connectInputs leaves out those that are played from a recording.
func (a *Agent) connectInputs() {
	a.inputs, a.awaitsInputs = nil, false
	for _, in := range a.parts.Inputs.All() {
		if in.Fetched() {
			a.inputs = append(a.inputs, &inputFeed{Input: in})
		}
	}
}

// readInputs fetches each input beside the cycle, and reports whether new candles should
// wait for them. One that failed last time is not waited for.
func (a *Agent) readInputs(ctx context.Context, look *trade.Look) (wait bool) {
	patience := inputWait
	if len(a.books.State().Positions) > 0 {
		patience = inputWaitHolding
	}
	closed := timeframe.Open(look.Time, a.period)
	for _, feed := range a.inputs {
		if !feed.fetching && feed.fetchedFor < closed && (!feed.failing || a.now.Sub(feed.startedAt) >= min(inputRetry, a.Timeframe)) {
			a.fetchInput(ctx, feed, closed)
		}
		if !feed.fetching || feed.failing {
			if trouble := feed.Trouble(look.Time); trouble != "" {
				a.raise("input "+feed.Name, trouble)
			}
		}
		wait = wait || feed.fetching && !feed.failing && a.now.Sub(feed.startedAt) < patience
	}
	return wait
}

func (a *Agent) fetchInput(ctx context.Context, feed *inputFeed, closed int64) {
	feed.fetching, feed.startedAt = true, a.now
	refresh := a.inputRefresher(feed, closed)
	if a.parts.Await {
		refresh(ctx)()
		return
	}
	a.runAsync(refresh)
	a.runAsync(func(ctx context.Context) func() {
		retry.Sleep(ctx, inputWaitHolding) // so that a cycle runs when the wait is over
		return func() {}
	})
}

// inputRefresher returns the work of fetching an input for a candle's close.
func (a *Agent) inputRefresher(feed *inputFeed, closed int64) func(context.Context) (done func()) {
	since := closed - seconds(feed.Delay+feed.MaxAge)
	if a.strategyReadsInputs() {
		since -= int64(a.Strategy.History()) * a.period
	}
	return func(ctx context.Context) func() {
		err := feed.Refresh(ctx, since, closed)
		return func() {
			feed.fetching, feed.failing = false, err != nil
			if err == nil {
				feed.fetchedFor = closed
			}
		}
	}
}

// catchUpWithInputs starts the strategy's candles again when an input's history has come
// only after they were read, so that its averages are those of any other start.
func (a *Agent) catchUpWithInputs() {
	if !a.strategyReadsInputs() {
		return
	}
	started := slices.ContainsFunc(a.tokens, func(t *token) bool { return t.series.Len() > 0 })
	busy := slices.ContainsFunc(a.feeds, func(f *candleFeed) bool { return f.fetching }) ||
		slices.ContainsFunc(a.tokens, func(t *token) bool { return t.asking || t.answered })
	late := false
	for _, feed := range a.inputs {
		if !feed.hasHistory && !feed.Empty() && !feed.fetching && (!started || !busy) {
			feed.hasHistory, late = true, started
		}
	}
	if late {
		a.feeds = nil
		for _, t := range a.tokens {
			t.series, t.unread, t.others = market.NewSeries(a.Timeframe), nil, nil
		}
		a.connectFeeds()
	}
}

// inputsLine is what is kept of the inputs with a decision: as the strategy saw them at the
// candle's close, or if it reads none, as the model does now.
func (a *Agent) inputsLine(closed, now int64) string {
	switch {
	case !a.parts.Explain:
		return ""
	case a.strategyReadsInputs():
		return a.parts.Inputs.Line(closed)
	}
	return a.parts.Inputs.Line(now)
}

func (a *Agent) strategyReadsInputs() bool { return a.Strategy != nil && len(a.Strategy.Inputs()) > 0 }
