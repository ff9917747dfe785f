package agent

import (
	"context"
	"fmt"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/internal/learning"
	"zqagent/internal/plain"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

// badAnswersAlert is how many invalid answers in a row raise an alert.
const badAnswersAlert = 3

// question is a decision in the making. Its answer is gated against a later look.
type question struct {
	risk.Question
	candle int64 // its open
	setup  market.Setup
	answer decision.Answer
}

// decide asks about the token's newest candle, once, and acts on the answer.
func (a *Agent) decide(ctx context.Context, look *trade.Look, t *token) error {
	if !t.asking && !t.answered && a.canDecide(look, t) {
		a.ask(ctx, look, t)
	}
	if !t.answered {
		return nil
	}
	if mark := a.books.State().Marks[t.Symbol]; mark != nil && mark.Candle >= t.question.candle {
		t.answered = false // another copy decided it while this one had no lease
		return nil
	}
	return a.act(ctx, look, t)
}

// canDecide reports whether there is a candle to decide on, and notes what stands in
// the way.
func (a *Agent) canDecide(look *trade.Look, t *token) bool {
	seen, candle := &look.Tokens[t.index], t.reading.Candle.Time
	mark := a.books.State().Marks[t.Symbol]
	t.waiting = ""
	switch {
	case a.stall != "":
		t.waiting = "the node is stalled"
	case seen.Stale != "" || !(seen.Price > 0):
		t.waiting = "its price feed cannot be trusted now"
	case t.fetching:
		t.waiting = "its candles are being fetched"
	case !t.series.Ready():
		t.waiting = fmt.Sprintf("it has %d of the %d candles that a decision needs", t.series.Len(), market.WarmupCandles)
	case look.Time >= candle+3*a.period:
		t.waiting = "its newest candle, of " + plain.Stamp(candle) + ", is too old"
	case mark != nil && (mark.Candle >= candle || mark.ActedAt >= candle+a.period):
	case a.unsettled(look, t.Symbol):
		t.waiting = "its last swap is not confirmed yet"
	default:
		return true
	}
	return false
}

// unsettled reports whether a swap of the token, or with no symbol of any, is in
// flight or provisional. Until it is confirmed its lesson and its locks are unknown.
func (a *Agent) unsettled(look *trade.Look, symbol string) bool {
	provisional := a.books.State().Ledger.Provisional()
	for i := range provisional {
		if e := &provisional[i]; e.Closed != nil && symbol == "" || e.Kind == books.KindFill && e.Token.Symbol == symbol {
			return true
		}
	}
	return a.venue.Busy(look, symbol)
}

// buildRequest sets out the question about a token's newest candle.
func (a *Agent) buildRequest(req *decision.Request, state *books.State, look *trade.Look, t *token) {
	seen := &look.Tokens[t.index]
	req.ID = trade.CandleID(state.Identity.Vault, t.Address, t.reading.Candle.Time)
	req.Time, req.Token, req.Timeframe, req.Reading, req.Series = look.Time, t.Token, a.Timeframe, t.reading, t.series
	req.Price, req.Stake, req.Exits, req.MinConfidence, req.Learning = seen.Price, a.Stake, a.Exits, a.MinConfidence, a.Learning
	req.Fees, req.Gas = look.RoundTripCost(seen, a.stake)
	req.State, req.Look = state, look
}

func (a *Agent) ask(ctx context.Context, look *trade.Look, t *token) {
	req, seen, q := &a.request, &look.Tokens[t.index], &t.question
	a.buildRequest(req, a.books.State(), look, t)
	q.candle, q.setup = t.reading.Candle.Time, t.reading.Setup
	q.Question = risk.Question{
		ID: req.ID, Time: look.Time, CandleClose: q.candle + a.period,
		Price: seen.Price, PoolPrice: seen.PoolPrice, Head: seen.Head, Position: risk.PositionID(req.Position()),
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
		a.runAsync(func(ctx context.Context) func() {
			answer := awaitAnswer(ctx, pending)
			return func() { q.answer, t.asking, t.answered = answer, false, true }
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

// act gates an answer and records it, unless it has to wait for the nonce.
func (a *Agent) act(ctx context.Context, look *trade.Look, t *token) error {
	q := &t.question
	if q.answer.Action != trade.Buy && q.answer.Action != trade.Sell || q.answer.Error != "" {
		q.answer.Action = trade.Hold
	}
	var verdict verdict
	if q.answer.Action != trade.Hold {
		verdict = a.judge(ctx, look, t)
	}
	if verdict.waits {
		t.waiting = "its answer waits for another swap to settle"
		return nil
	}
	t.answered, t.waiting = false, ""
	a.badAnswers++
	if q.answer.Error == "" {
		a.badAnswers = 0
	}
	a.lastBadAnswer = a.storable(q.answer.Error)
	for _, event := range q.answer.Events {
		if err := a.books.Apply(event); err != nil {
			a.raise("provider", err.Error())
		}
	}

	t.decided = books.Decided{Trace: q.answer.Trace, Decision: books.Decision{
		ID: q.ID, Time: look.Time, Symbol: t.Symbol, Candle: q.candle, Setup: q.setup, Price: q.Price,
		Provider: q.answer.Provider, Action: q.answer.Action, Thesis: q.answer.Thesis, Error: a.lastBadAnswer,
	}}
	if verdict.send != nil {
		return a.send(ctx, look, verdict, &t.decided)
	}
	if verdict.refused != nil {
		t.decided.Gate, t.decided.Detail = verdict.refused.Gate, a.storable(verdict.refused.Detail)
	}
	if err := a.books.Apply(&t.decided); err != nil {
		return err
	}
	return a.openShadow(look, t)
}

// openShadow follows on paper a buy that learning held back. It also probes a
// failed setup that nobody proposes, since otherwise its veto could never lift.
func (a *Agent) openShadow(look *trade.Look, t *token) error {
	state, q, seen := a.books.State(), &t.question, &look.Tokens[t.index]
	if !a.Learning || state.Positions[t.Symbol] != nil || state.Shadows[t.Symbol] != nil || seen.Stale != "" || a.stall != "" {
		return nil
	}
	shadow := books.Shadow{Setup: uint8(q.setup), Confidence: q.answer.Confidence}
	switch scores := state.Patterns.Tokens[t.Symbol]; {
	case t.decided.Gate == risk.GateVeto:
		shadow.Cause = books.ShadowVetoed
	case t.decided.Gate == risk.GateFunding:
		shadow.Cause = books.ShadowUnfunded
	case scores.Verdict(q.setup) == learning.FailedSetup && risk.Minute(look.Time)-risk.Minute(scores.ScoredAt) >= a.holdingTime():
		shadow.Cause, shadow.Confidence = books.ShadowProbe, 0
	default:
		return nil
	}
	shadow.Entry = trade.Entry{OpenedAt: look.Time, Reference: seen.Price, Peak: seen.Price}
	shadow.Fees, shadow.Gas = look.RoundTripCost(seen, a.stake)
	return a.books.Apply(&books.ShadowOpened{Symbol: t.Symbol, Shadow: shadow})
}
