package agent

import (
	"context"
	"fmt"
	"math"

	"zqagent/agent/risk"
	"zqagent/decision"
	"zqagent/decision/strategy"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// question is a decision in the making. Its answer is gated against a later look.
type question struct {
	risk.Question
	candle int64 // its open
	setup  market.Setup
	// account is what the strategy saw, and share is how much of the position a SELL sells.
	account strategy.Account
	share   float64
	// strategyBuys is set if the user's strategy would buy, and confirming if the provider
	// is asked only whether it should.
	strategyBuys, confirming bool
	// unasked is set on a buy that the model was not asked to confirm, since a gate bars it.
	unasked bool
	// adds is set on the buy of an add_at, which comes between two closes.
	adds bool
	// signal is the pushed one that it is about, if its ID is set. asExit has its sale made as an exit.
	signal market.Signal
	asExit bool
	// inputs lists the values from outside that it rests on.
	inputs string
	answer decision.Answer
}

// actionable reports whether the answer is a valid BUY, or a SELL that the provider may give.
func (q *question) actionable() bool {
	return q.answer.Error == "" && (q.answer.Action == trade.Buy || q.answer.Action == trade.Sell && !q.confirming)
}

// decided reports whether a cursor, which may be nil, has passed the question.
func (q *question) decided(cursor *books.DecisionCursor) bool {
	if q.signal.ID != 0 {
		return cursor != nil && cursor.Signal >= q.signal.ID
	}
	return cursor != nil && cursor.Candle >= q.candle
}

func (s *shared) hasModel() bool { return s.parts.Provider.Name() != decision.RulesName }

// confirms reports whether the provider is asked only about the strategy's buys.
func (d *decisions) confirms() bool { return !d.program.IsFallback && (d.Confirm || d.keys.Weight) }

// buildRequest sets out the question about a token's newest candle.
func (d *decisions) buildRequest(req *decision.Request, state *books.State, look *trade.ChainState, t *decider) {
	seen := &look.Tokens[t.index]
	if !d.parts.Headless {
		req.ID = trade.CandleID(state.Identity.Vault, t.Address, t.reading.Candle.Time)
	}
	req.Time, req.Token, req.Timeframe = look.Time, t.Token, d.Timeframe
	req.Reading, req.Series = t.reading, t.indicators
	req.Price, req.Stake, req.Exits, req.MinConfidence = seen.Price, d.Stake, d.Exits, d.MinConfidence
	req.Fees, req.Gas = look.RoundTripCost(seen, d.stake)
	req.State, req.Look, req.Charts, req.Inputs = state, look, d.market.charts, t.inputs
	req.Learning, req.VetoOff, req.Strategy, req.Confirm = d.Learning, d.VetoOff, d.advise(state, t), d.confirms()
	if d.modelDecidesAlone {
		req.Strategy = nil // an empty strategy has nothing to tell it
	}
}

// ask puts the question about the newest candle, or about a pushed signal that has an ID. A strategy's
// sale needs no provider, and neither does its HOLD where the provider only confirms, or a buy that
// no answer could bring about.
func (d *decisions) ask(ctx context.Context, c *cycle, t *decider, pushed market.Signal) {
	look := c.look
	req, seen, q := &d.request, &look.Tokens[t.index], &t.question
	d.buildRequest(req, d.books.State(), look, t)
	signal := &t.advice.Signal
	q.candle, q.setup, q.share, q.adds = t.reading.Candle.Time, t.reading.Setup, 1, false
	q.signal, q.asExit = pushed, false
	q.inputs = d.market.inputs.line(t.inputs, q.candle+d.period, look.Time)
	q.Question = risk.Question{
		ID: req.ID, Time: look.Time, CandleClose: q.candle + d.period,
		Price: seen.Price, PoolPrice: seen.PoolPrice, Head: seen.Head, Position: risk.PositionID(req.Position()),
	}
	if pushed.ID != 0 { // a swap since the candle closed does not outdate it
		req.ID = trade.SignalID(req.State.Identity.Vault, t.Address, pushed.ID)
		q.ID, q.CandleClose = req.ID, math.MaxInt64
	}
	q.account, q.strategyBuys = t.advice.Account, signal.Action == trade.Buy && !d.program.IsFallback
	q.confirming = req.Confirm && q.strategyBuys
	if signal.Action == trade.Sell {
		q.share = signal.Share
	}
	q.unasked = q.confirming && d.hasModel() && d.barred(c, t) != nil
	if signal.Action == trade.Sell || req.Confirm && !q.strategyBuys || q.unasked {
		q.answer, _ = decision.Rules{Traced: d.parts.Explain}.Begin(req)
		t.answered = true
		return
	}
	var pending decision.Pending
	switch q.answer, pending = d.parts.Provider.Begin(req); {
	case pending == nil:
		t.answered = true
	case d.parts.Await:
		q.answer, t.answered = awaitAnswer(ctx, pending), true
	default:
		t.asking, t.waiting = true, "the model is thinking"
		id := q.ID
		d.background.start(func(ctx context.Context) result {
			answer := awaitAnswer(ctx, pending)
			return func(*cycle) {
				if q.ID == id && t.asking {
					q.answer, t.asking, t.answered = answer, false, true
				}
			}
		})
	}
}

// barred returns what refuses the token's buy whatever the model says, or nil.
func (d *decisions) barred(c *cycle, t *decider) *risk.Refusal {
	seen, limits := d.orders.observed(c, t.token), d.limits()
	for _, p := range seen.State.Positions {
		if p.BeingSold() || d.saleWaits() {
			limits.MaxOpenTrades++ // its place may be free by the time of the buy
		}
	}
	return risk.CheckBarred(&trade.Order{Token: t.Token, Setup: uint8(t.question.setup)}, &seen, &limits)
}

// awaitAnswer keeps a provider's bug from ending the process, and with it the exits.
func awaitAnswer(ctx context.Context, pending decision.Pending) (answer decision.Answer) {
	defer func() {
		if bug := recover(); bug != nil {
			answer = decision.Answer{Action: trade.Hold, Error: fmt.Sprint("internal error in the provider: ", bug)}
		}
	}()
	return pending(ctx)
}

// noteAnswer counts the model's invalid answers, and applies what it asks to have remembered.
func (d *decisions) noteAnswer(answer *decision.Answer) {
	switch {
	case answer.Error != "":
		d.badAnswers, d.lastBadAnswer = d.badAnswers+1, d.storable(answer.Error)
	case answer.Provider != d.program.Name:
		d.badAnswers = 0
	}
	for _, event := range answer.Events {
		if failed, ok := event.(*books.Failed); ok {
			d.parts.Log.Warn(failed.Message)
		}
		if err := d.books.Apply(event); err != nil {
			d.alerts.raise("provider", err.Error())
		}
	}
}
