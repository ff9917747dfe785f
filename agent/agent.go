// Package agent is the trading loop. Live trading, dry runs, the demo and
// backtests all run the same cycle, with another venue, source, clock or store.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/internal/chart"
	"zqagent/internal/input"
	"zqagent/internal/lists"
	"zqagent/internal/strategy"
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

// reconciler is a Venue whose Sync has two halves, so that exits can go on when
// the second fails.
type reconciler interface {
	// Observe reads the head block. Any goroutine may call it.
	Observe(ctx context.Context) (*trade.Look, error)
	Reconcile(ctx context.Context, look *trade.Look) error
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

	// Stagger delays the cycles by this fraction of the interval, so that many agents do not all ask a node at once.
	Stagger float64

	// Explain keeps a strategy's values with each decision. Backtests go without.
	Explain bool
	// Unwatched is for a backtest without a model, whose decisions and status nothing reads. A decision
	// then gets its id only once it is a BUY or a SELL, and the status is not kept.
	Unwatched bool
	// Inputs are the series from outside that the strategy and the model read.
	Inputs *input.Set
	// Lacks is why the venue was opened only as far as exits need it, or nil.
	Lacks error
	// StopOf tells a guard the stop that the agent has for a position, if it is known.
	StopOf func(*trade.Position) (trade.Levels, bool)
	// Rebuild returns new settings and parts for the same books, with the held tokens
	// among them. It runs beside the cycle.
	Rebuild func(ctx context.Context, held []trade.Token) (Settings, Parts, error)
	// Reload is Rebuild from the settings as they are written now.
	Reload func(ctx context.Context, held []trade.Token) (Settings, Parts, error)
	// Reloaded is called as the parts that Reload made take over, and says what changed.
	Reloaded func() (changes string)
}

// Agent trades one vault, or one paper wallet. One goroutine uses it.
type Agent struct {
	Settings
	parts Parts
	books *statemgr.Manager
	venue Venue

	// These follow from the settings.
	tokens []*token
	feeds  []*candleFeed
	inputs []*inputFeed
	charts *chart.Charts // nil without a model
	period int64         // the timeframe, in seconds
	stake  float64
	keys   strategyKeys
	// rescoped is the scope that scores are earned under.
	rescoped books.Rescoped

	// inbox has the results of work done beside the cycle.
	inbox   inbox
	wake    chan struct{}
	workers sync.WaitGroup
	// workCtx outlives single cycles, and ends at Close.
	workCtx  context.Context
	stopWork context.CancelFunc
	watchdog watchdog
	rebuild  rebuild
	outage   outage
	// loadedAt is the first second, by the wall clock, in which a reload is news to this copy.
	loadedAt int64

	alerts alerts
	// These events are reused, so that an idle cycle allocates nothing.
	status  books.Observed
	valued  books.Valued
	request decision.Request

	// stall says why the node counts as stalled, or is empty.
	stall      string
	headBlock  uint64
	headSeenAt time.Time
	// earlierExits are the rules of the last run, until the positions that were open under them are known.
	earlierExits trade.ExitRules
	// funds are as of the newest candles' close.
	funds strategy.Funds
	// badAnswers counts invalid answers in a row.
	badAnswers    int
	lastBadAnswer string

	// These are of the present cycle, or the last.
	now          time.Time // when it began
	control      books.Control
	tradesSeen   int
	level        bool // the books are level with its look
	unconfirmed  bool // it left a transaction or an entry open
	awaitsInputs bool // its new candles wait for the inputs
	orderWaits   bool // it left one of the operator's orders waiting
}

// token is the agent's work on one token.
type token struct {
	trade.Token
	index int // in a look
	// exitOnly is set on one that is held, and no longer traded.
	exitOnly bool

	feed    *candleFeed
	unread  []market.Candle // fetched, and not yet in the indicators
	others  []otherToken
	series  *market.Series
	reading market.Reading   // at the series' last candle
	runner  *strategy.Runner // nil without a strategy
	advice  strategy.Advice  // kept here so that a candle allocates nothing
	// values are the strategy's at that candle, and missing says which exit has none.
	values, missing string
	// exitTrace explains the strategy's signal to sell.
	exitTrace json.RawMessage
	// unwatched is the last span of block time in which no price could be trusted or seen.
	unwatched struct{ from, until int64 }

	// dueSince is when the exit fell due, by the wall clock, or zero.
	dueSince  time.Time
	dueReason trade.ExitReason
	// sellable bounds an exit while the books are not level, or is nil.
	sellable *sellable

	// question is the decision in the making: being asked, or answered and awaiting its gates.
	question         question
	asking, answered bool
	decided          books.Decided // kept here so that a HOLD allocates nothing
	waiting          string
}

// New returns an agent that has not run yet.
func New(settings Settings, parts Parts) *Agent {
	a := &Agent{books: parts.Books, wake: make(chan struct{}, 1)}
	a.workCtx, a.stopWork = context.WithCancel(context.Background())
	a.configure(settings, parts)
	a.loadedAt = a.parts.Now().Unix()
	return a
}

// configure starts afresh on everything that follows from the settings, but for the exits that are under way.
func (a *Agent) configure(settings Settings, parts Parts) {
	if parts.Now == nil {
		parts.Now = time.Now
	}
	if parts.Log == nil {
		parts.Log = zap.NewNop()
	}
	if parts.Redact == nil {
		parts.Redact = func(text string) string { return text }
	}
	a.Settings, a.parts, a.venue = settings, parts, parts.Venue
	a.period, a.stake, a.keys = seconds(settings.Timeframe), settings.Stake.Float(), keysOf(settings.Strategy)
	a.rescoped = books.Rescoped{To: strategy.Scope(settings.Timeframe, settings.Strategy)}
	before := a.tokens
	a.tokens, a.feeds, a.charts = nil, nil, nil
	for i, traded := range slices.Concat(settings.Tokens, settings.ExitOnly) {
		t := &token{Token: traded, index: i, exitOnly: i >= len(settings.Tokens), series: market.NewSeries(settings.Timeframe)}
		if was, found := lists.Find(before, func(was *token) bool { return was.Token == traded }); found {
			t.dueSince, t.dueReason, t.sellable = was.dueSince, was.dueReason, was.sellable
		}
		a.tokens = append(a.tokens, t)
	}
	a.connectFeeds()
	a.connectInputs()
	a.status.Status = books.Status{
		Interval: settings.Interval, Timeframe: settings.Timeframe, Exits: settings.Exits, Provider: parts.Provider.Name(),
		Learning: settings.Learning, VetoOff: settings.VetoOff, Stake: settings.Stake,
	}
	if a.hasModel() {
		a.keepCharts()
	}
	if s := settings.Strategy; s != nil {
		a.status.Strategy, a.status.MaxBuys = s.Name, min(s.MaxBuys, math.MaxInt32)
		a.status.Weighted, a.status.FixedWeight = s.Has("weight"), s.HasFixedWeight()
	}
	for _, watched := range settings.Watched {
		a.status.Watched = append(a.status.Watched, watched.Symbol)
	}
	a.status.CooldownCandles = a.Protections.CooldownCandles
}

// Settled reports whether nothing is under way: no fetch, question, answer,
// transaction or provisional entry.
func (a *Agent) Settled() bool {
	return !a.unconfirmed && !a.orderWaits && !a.rebuild.running &&
		!slices.ContainsFunc(a.feeds, func(f *candleFeed) bool { return f.fetching }) &&
		!slices.ContainsFunc(a.inputs, func(f *inputFeed) bool { return f.fetching && !f.failing }) &&
		!slices.ContainsFunc(a.tokens, func(t *token) bool { return t.asking || t.answered })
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
