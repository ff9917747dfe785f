// Package agent is the trading loop. Live trading, dry runs, the demo and
// backtests all run the same cycle, with another venue, source, clock or store.
package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/market"
	"zqagent/statemgr"
	"zqagent/trade"
)

// Venue is where the agent trades. Its methods run on the cycle's goroutine and
// write to the same books.
type Venue interface {
	// Sync looks at one block and brings the books level with it. The look is
	// valid until the next Sync.
	Sync(ctx context.Context) (*trade.Look, error)
	// Quote returns what an order would fetch now.
	Quote(ctx context.Context, order *trade.Order) (trade.Amount, error)
	// Prepare simulates and signs an order, and returns the step that journals
	// and sends it. It returns no step and no error when the order must wait,
	// or is already on its way.
	Prepare(ctx context.Context, look *trade.Look, order *trade.Order, quote trade.Amount) (send func(context.Context) error, err error)
	// Busy reports whether a transaction's outcome is still open: one for this
	// token or, with an empty symbol, any.
	Busy(look *trade.Look, symbol string) bool
	// Tend resends, reprices or cancels the transaction in flight.
	Tend(ctx context.Context, look *trade.Look) error
}

// CandleSource supplies finished candles, priced in the base.
type CandleSource interface {
	// Candles returns those that open after one time and close by another,
	// oldest first. After 0 it returns enough to fill the indicators.
	Candles(ctx context.Context, token trade.Token, after, until int64) ([]market.Candle, error)
}

// Parts are what an agent is built from. Those from Await on are optional.
type Parts struct {
	Books    *statemgr.Manager
	Venue    Venue
	Candles  CandleSource
	Provider decision.Provider

	// Await makes the cycle wait for candles and answers, as the demo and
	// backtests do. Otherwise they are fetched beside it.
	Await bool
	// Now is the wall clock.
	Now func() time.Time
	Log *zap.Logger
	// Redact masks secrets in text that is about to be stored.
	Redact func(string) string
	// Stalled is called while the node is stalled, to try another.
	Stalled func()
	// Cycled hears how each cycle ended, on the cycle's goroutine.
	Cycled func(err error)
}

// Agent trades one vault, or one paper wallet. One goroutine uses it.
type Agent struct {
	Settings
	parts  Parts
	books  *statemgr.Manager
	venue  Venue
	tokens []token
	period int64 // the timeframe, in seconds
	stake  float64

	// inbox carries the results of work done beside the cycle.
	inbox   chan func()
	wake    chan struct{}
	workers sync.WaitGroup
	// workCtx outlives single cycles, and ends at Close.
	workCtx  context.Context
	stopWork context.CancelFunc

	alerts  alerts
	status  books.Observed
	request decision.Request
	// stall says why the node counts as stalled, or is empty.
	stall      string
	headBlock  uint64
	headSeenAt time.Time
	tradesSeen int
	// control is what was asked of the agent as this cycle began.
	control books.Control
	// exitRefused is set when a due exit could not be sent in this cycle.
	exitRefused bool
	// badAnswers counts invalid answers in a row.
	badAnswers    int
	lastBadAnswer string
	now           time.Time // when this cycle began
	unconfirmed   bool      // the last cycle left a transaction or entry open
}

// token is the agent's work on one token.
type token struct {
	trade.Token
	index   int
	series  *market.Series
	reading market.Reading // at the series' last candle
	// fetching and asking are set while work runs beside the cycle.
	fetching, asking bool
	fetchAfter       time.Time
	fetchErr         error
	// question is the decision in the making; answered once it awaits its gates.
	question question
	answered bool
	decided  books.Decided // kept here so that a HOLD allocates nothing
	waiting  string
}

// New returns an agent that has not run yet.
func New(settings Settings, parts Parts) *Agent {
	if parts.Now == nil {
		parts.Now = time.Now
	}
	if parts.Log == nil {
		parts.Log = zap.NewNop()
	}
	if parts.Redact == nil {
		parts.Redact = func(text string) string { return text }
	}
	a := &Agent{
		Settings: settings, parts: parts, books: parts.Books, venue: parts.Venue,
		period: seconds(settings.Timeframe), stake: settings.Stake.Float(),
		// Each token has at most a fetch and a question under way.
		inbox: make(chan func(), 2*len(settings.Tokens)),
		wake:  make(chan struct{}, 1),
	}
	a.workCtx, a.stopWork = context.WithCancel(context.Background())
	for i, t := range settings.Tokens {
		a.tokens = append(a.tokens, token{Token: t, index: i, series: market.NewSeries(settings.Timeframe)})
	}
	a.status.Interval, a.status.Timeframe = settings.Interval, settings.Timeframe
	a.status.Exits, a.status.Provider = settings.Exits, parts.Provider.Name()
	a.status.Learning, a.status.Tokens = settings.Learning, make([]books.TokenStatus, len(a.tokens))
	return a
}

// runAsync runs slow work on its own goroutine. The function that it returns is
// run by the next cycle, which starts at once.
func (a *Agent) runAsync(work func(ctx context.Context) func()) {
	a.workers.Go(func() {
		a.inbox <- work(a.workCtx)
		a.Wake()
	})
}

// Wake starts the next cycle now. Any goroutine may call it.
func (a *Agent) Wake() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// Settled reports whether nothing is under way: no fetch, question, answer,
// transaction or provisional entry.
func (a *Agent) Settled() bool {
	for i := range a.tokens {
		if t := &a.tokens[i]; t.fetching || t.asking || t.answered {
			return false
		}
	}
	return !a.unconfirmed
}

// Close ends the work beside the cycle, takes a last snapshot and gives up the
// lease. A transaction in flight stays in the journal for the next start.
func (a *Agent) Close(ctx context.Context) error {
	a.stopWork()
	a.workers.Wait()
	if !a.books.Holding() {
		return nil
	}
	return errors.Join(a.books.Snapshot(ctx, true), a.books.Release(ctx))
}
