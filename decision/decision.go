// Package decision turns what the agent knows into BUY, SELL or HOLD. It
// advises only: sizes, routes and limits are never its to choose.
package decision

import (
	"context"
	"encoding/json"
	"time"

	"zqagent/decision/strategy"
	"zqagent/decision/tools"
	"zqagent/market"
	"zqagent/market/feed"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Request is one question: what to do about a token at the close of a candle.
// It points into the agent's own state, so it is valid only during Begin.
type Request struct {
	ID        trade.ID
	Time      int64 // block time
	Token     trade.Token
	Timeframe time.Duration
	Reading   market.Reading
	Series    *market.Series
	// Price is the token's price now, in the base.
	Price float64
	Stake trade.Amount
	// Fees and Gas are the costs of a round trip, as fractions of the stake.
	Fees, Gas     float64
	Exits         trade.ExitRules
	MinConfidence int
	// Learning is false when patterns neither veto nor belong in the prompt.
	Learning bool
	// State has the performance, the patterns and the position.
	State *books.State
	// Look is the chain state at which the question is asked.
	Look *trade.ChainState
	// VetoOff is set when failed setups are bought all the same.
	VetoOff bool
	// Strategy is what the strategy would do. It is nil for a model that decides alone. With Confirm
	// the provider is only asked whether to make the strategy's buy.
	Strategy *strategy.Advice
	Confirm  bool
	// Inputs are the series from outside, or nil.
	Inputs *feed.Inputs
	// Charts have the past of every token that the agent follows. They may be nil.
	Charts *tools.Charts
}

// Position returns the token's open position, or nil.
func (r *Request) Position() *trade.Position { return r.State.Positions[r.Token.Symbol] }

// copyCharts returns the charts as they are now, or without any, one of the token's recent candles.
func (r *Request) copyCharts() []tools.Chart {
	if r.Charts != nil {
		return r.Charts.Copy()
	}
	own := tools.NewChart(r.Token.Symbol, r.Timeframe)
	for _, c := range r.Series.Recent(r.Series.Len()) {
		own.Add(c)
	}
	return []tools.Chart{*own}
}

// Answer is a provider's advice. Whatever was not plainly valid is a HOLD with
// an Error.
type Answer struct {
	// Provider names who answered: a model, or "rules".
	Provider string
	Action   trade.Action
	trade.Thesis
	Error string
	// Trace is kept with the decision: the prompt, every reply, every tool call.
	Trace json.RawMessage
	// Events are changes of state that the provider asks for, such as memories.
	// The agent applies them with the decision.
	Events []books.Event
}

// Pending is the slow part of a decision. It runs beside the cycle and must not
// touch the Request that it came from.
type Pending func(ctx context.Context) Answer

// Provider answers requests.
type Provider interface {
	// Name says what the provider is, as shown to people.
	Name() string
	// Begin runs on the cycle's goroutine and does no I/O. It returns either
	// the answer, or the work that will produce it.
	Begin(req *Request) (Answer, Pending)
}
