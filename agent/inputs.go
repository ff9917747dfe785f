package agent

import (
	"context"
	"slices"
	"time"

	"zqagent/decision/strategy"
	"zqagent/internal/retry"
	"zqagent/market"
	"zqagent/market/feed"
)

const (
	// A new candle waits inputWait for the inputs. While a position is open it waits only
	// inputWaitHolding, since the candle may signal a sale.
	inputWait        = 2 * time.Minute
	inputWaitHolding = 2 * time.Second
	// inputRetry is the time between tries at an input that has failed.
	inputRetry = time.Minute
)

// inputFeeds fetches the series from outside, once for each candle.
type inputFeeds struct {
	*shared
	feeds []*inputFeed
	// history is how many candles of them the strategy needs, or 0 if it reads none.
	history int
	// awaited is set while new candles should wait for them.
	awaited bool
}

type inputFeed struct {
	*feed.Input
	// fetchedFor is the close of the candle that the last good fetch was for.
	fetchedFor        int64
	fetching, failing bool
	startedAt         time.Time
	// hasHistory is set once the strategy reads its candles with the input's past at hand.
	hasHistory bool
}

// newInputFeeds leaves out the inputs that are played from a recording.
func newInputFeeds(s *shared, program *strategy.Program) *inputFeeds {
	f := &inputFeeds{shared: s}
	if len(program.Inputs()) > 0 {
		f.history = program.History()
	}
	for _, in := range s.parts.Inputs.All() {
		if in.Fetched() {
			f.feeds = append(f.feeds, &inputFeed{Input: in})
		}
	}
	return f
}

// fetch starts the fetches that are due. An input that failed last time is not waited for.
func (f *inputFeeds) fetch(ctx context.Context, c *cycle) {
	patience := inputWait
	if len(f.books.State().Positions) > 0 {
		patience = inputWaitHolding
	}
	closed := market.CandleOpen(c.look.Time, f.period)
	f.awaited = false
	for _, feed := range f.feeds {
		resting := feed.failing && c.now.Sub(feed.startedAt) < min(inputRetry, f.Timeframe)
		if !feed.fetching && feed.fetchedFor < closed && !resting {
			f.start(ctx, c, feed, closed)
		}
		if feed.fetching && !feed.failing {
			f.awaited = f.awaited || c.now.Sub(feed.startedAt) < patience
		} else if trouble := feed.Trouble(c.look.Time); trouble != "" {
			f.alerts.raise("input "+feed.Name, trouble)
		}
	}
}

func (f *inputFeeds) start(ctx context.Context, c *cycle, feed *inputFeed, closed int64) {
	feed.fetching, feed.startedAt = true, c.now
	refresh := f.refresher(feed, closed)
	if f.parts.Await {
		refresh(ctx)(c)
		return
	}
	f.background.start(refresh)
	f.background.start(func(ctx context.Context) result {
		retry.Sleep(ctx, inputWaitHolding) // so that a cycle runs when the wait is over
		return func(*cycle) {}
	})
}

// refresher returns the work of fetching an input for a candle's close.
func (f *inputFeeds) refresher(feed *inputFeed, closed int64) func(context.Context) result {
	since := closed - seconds(feed.Delay+feed.MaxAge) - int64(f.history)*f.period
	return func(ctx context.Context) result {
		err := feed.Refresh(ctx, since, closed)
		return func(*cycle) {
			feed.fetching, feed.failing = false, err != nil
			if err == nil {
				feed.fetchedFor = closed
			}
		}
	}
}

// gainedHistory reports whether an input that the strategy needs has its past for the first time.
func (f *inputFeeds) gainedHistory() (gained bool) {
	for _, feed := range f.feeds {
		if f.history > 0 && !feed.hasHistory && !feed.Empty() && !feed.fetching {
			feed.hasHistory, gained = true, true
		}
	}
	return gained
}

func (f *inputFeeds) fetching() bool {
	return slices.ContainsFunc(f.feeds, func(f *inputFeed) bool { return f.fetching && !f.failing })
}

// line is what is kept of the inputs with a decision. It has them as the strategy saw
// them at the candle's close or, if that reads none, as the model sees them now.
func (f *inputFeeds) line(inputs *feed.Inputs, closed, now int64) string {
	switch {
	case !f.parts.Explain:
		return ""
	case f.history > 0:
		return inputs.Line(closed)
	}
	return inputs.Line(now)
}
