package agent

import (
	"context"
	"fmt"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/internal/strategy"
	"zqagent/market"
	"zqagent/trade"
)

// question is a decision in the making. Its answer is gated against a later look.
type question struct {
	risk.Question
	candle int64 // its open
	setup  market.Setup
	// account is what the strategy saw, and share what it would sell.
	account strategy.Account
	share   float64
	// strategyBuys is set if it would buy, and confirming if that is all the provider is asked.
	strategyBuys, confirming bool
	// inputs lists the values from outside that it rests on.
	inputs string
	answer decision.Answer
}

// buildRequest sets out the question about a token's newest candle.
func (a *Agent) buildRequest(req *decision.Request, state *books.State, look *trade.Look, t *token) {
	seen := &look.Tokens[t.index]
	if !a.parts.Unwatched {
		req.ID = trade.CandleID(state.Identity.Vault, t.Address, t.reading.Candle.Time)
	}
	req.Time, req.Token, req.Timeframe, req.Reading, req.Series = look.Time, t.Token, a.Timeframe, t.reading, t.series
	req.Price, req.Stake, req.Exits, req.MinConfidence, req.Learning = seen.Price, a.Stake, a.Exits, a.MinConfidence, a.Learning
	req.Fees, req.Gas = look.RoundTripCost(seen, a.stake)
	req.Inputs = a.parts.Inputs
	req.State, req.Look, req.Charts, req.VetoOff, req.Strategy, req.Confirm = state, look, a.charts, a.VetoOff, nil, false
	if t.runner != nil {
		req.Strategy, req.Confirm = a.advise(state, t), a.confirms()
	}
}

func (a *Agent) hasModel() bool { return a.status.Provider != (decision.Rules{}).Name() }

// confirms reports whether the provider is asked only about the strategy's buys.
func (a *Agent) confirms() bool { return a.Confirm || a.keys.weight }

func (a *Agent) ask(ctx context.Context, look *trade.Look, t *token) {
	req, seen, q := &a.request, &look.Tokens[t.index], &t.question
	a.buildRequest(req, a.books.State(), look, t)
	q.candle, q.setup, q.share = t.reading.Candle.Time, t.reading.Setup, 1
	q.inputs = a.inputsLine(q.candle+a.period, look.Time)
	q.Question = risk.Question{
		ID: req.ID, Time: look.Time, CandleClose: q.candle + a.period,
		Price: seen.Price, PoolPrice: seen.PoolPrice, Head: seen.Head, Position: risk.PositionID(req.Position()),
	}
	if advice := req.Strategy; advice != nil {
		q.account, q.strategyBuys = advice.Account, advice.Signal.Action == trade.Buy
		q.confirming = req.Confirm && q.strategyBuys
		if advice.Signal.Action == trade.Sell {
			q.share = advice.Signal.Share
		}
		if advice.Signal.Action == trade.Sell || req.Confirm && !q.strategyBuys {
			q.answer, _ = decision.Rules{Traced: a.parts.Explain}.Begin(req)
			t.answered = true
			return
		}
	}
	var pending decision.Pending
	q.answer, pending = a.parts.Provider.Begin(req)
	switch {
	case pending == nil:
		t.answered = true
	case a.parts.Await:
		q.answer, t.answered = awaitAnswer(ctx, pending), true
	default:
		t.asking, t.waiting = true, "the model is thinking"
		id := q.ID
		a.runAsync(func(ctx context.Context) func() {
			answer := awaitAnswer(ctx, pending)
			return func() {
				if q.ID == id {
					q.answer, t.asking, t.answered = answer, false, true
				}
			}
		})
	}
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
func (a *Agent) noteAnswer(answer *decision.Answer) {
	switch {
	case answer.Error != "":
		a.badAnswers, a.lastBadAnswer = a.badAnswers+1, a.storable(answer.Error)
	case a.Strategy == nil || answer.Provider != a.Strategy.Name:
		a.badAnswers = 0
	}
	for _, event := range answer.Events {
		if failed, ok := event.(*books.Failed); ok {
			a.parts.Log.Warn(failed.Message)
		}
		if err := a.books.Apply(event); err != nil {
			a.raise("provider", err.Error())
		}
	}
}
