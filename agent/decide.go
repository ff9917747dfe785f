package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/plain"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// badAnswersAlert is how many invalid answers in a row raise an alert.
	badAnswersAlert = 3
	// retryWindow is how long a strategy's order is tried again while the node gives
	// no quote or cannot simulate it. Its next chance may be a day away.
	retryWindow = 10 * time.Minute
)

// decide asks about each token's newest candle, once, and acts on the answers. A
// strategy's sales go first, so that its buys have the cash.
func (a *Agent) decide(ctx context.Context, look *trade.Look) error {
	if a.keys.sells {
		for _, t := range a.tokens {
			if err := a.reduce(ctx, look, t); err != nil {
				return err
			}
		}
		a.funds.TurnToBuys()
	}
	for _, t := range a.tokens {
		if !t.asking && !t.answered && a.canDecide(look, t) {
			a.ask(ctx, look, t)
		}
		if err := a.act(ctx, look, t); err != nil {
			return err
		}
	}
	return nil
}

// reduce makes the sale that the strategy wants at a new candle. It does not wait
// for the model: an answer about an older candle is dropped.
func (a *Agent) reduce(ctx context.Context, look *trade.Look, t *token) error {
	state := a.books.State()
	inTheMaking := (t.asking || t.answered) && t.question.candle == t.reading.Candle.Time
	if inTheMaking && t.answered && t.question.answer.Action == trade.Sell {
		return a.act(ctx, look, t) // it had to wait, and every buy waits for it
	}
	if state.Positions[t.Symbol] == nil || inTheMaking || !a.canDecide(look, t) || a.advise(state, t).Signal.Action != trade.Sell {
		return nil
	}
	t.asking = false
	a.funds.ExpectSale(t.advice.Signal.Share * t.advice.Account.Quantity * t.reading.Candle.Close)
	a.ask(ctx, look, t)
	return a.act(ctx, look, t)
}

// canDecide reports whether there is a candle to decide on, and notes what stands in the way.
func (a *Agent) canDecide(look *trade.Look, t *token) bool {
	state, seen, candle := a.books.State(), &look.Tokens[t.index], t.reading.Candle.Time
	mark := state.Marks[t.Symbol]
	t.waiting = ""
	switch {
	case t.exitOnly:
		t.waiting = "it is not in trading.tokens, and is only looked after until it is sold"
	case a.stall != "":
		t.waiting = "the node is stalled"
	case seen.Stale != "" || !(seen.Price > 0):
		t.waiting = "its price feed cannot be trusted now"
	case t.feed.fetching:
		t.waiting = "its candles are being fetched"
	case a.awaitsInputs && len(t.unread) > 0:
		t.waiting = "its inputs are being fetched"
	case len(t.unread) > 0 || a.awaitsOtherCandles():
		t.waiting = "it waits for another token's candle"
	case !t.series.Ready():
		t.waiting = fmt.Sprintf("it has %d of the %d candles that a decision needs", t.series.Len(), market.WarmupCandles)
	case look.Time >= candle+3*a.period:
		t.waiting = "its newest candle, of " + plain.Stamp(candle) + ", is too old"
	case mark != nil && (mark.Candle >= candle || mark.ActedAt >= candle+a.period):
	case a.keys.sells && state.Positions[t.Symbol] != nil && state.Positions[t.Symbol].ExitSignal != "":
		t.waiting = "its position is being sold"
	case a.unsettled(look, t.Symbol):
		t.waiting = "its last swap is not confirmed yet"
	default:
		return true
	}
	return false
}

// awaitsOtherCandles reports whether a strategy should wait a moment, to judge all
// its tokens together and in their order.
func (a *Agent) awaitsOtherCandles() bool {
	return a.Strategy != nil && slices.ContainsFunc(a.feeds, func(f *candleFeed) bool { return f.fetching && a.now.Sub(f.startedAt) < lateCandleWait })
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

// act gates the token's answer, if it has one, and records it unless it has to wait.
func (a *Agent) act(ctx context.Context, look *trade.Look, t *token) error {
	if !t.answered {
		return nil
	}
	q, state := &t.question, a.books.State()
	if mark := state.Marks[t.Symbol]; mark != nil && mark.Candle >= q.candle {
		t.answered = false // an exit settled it, or another copy did while this one had no lease
		return nil
	}
	if q.answer.Action != trade.Buy && (q.answer.Action != trade.Sell || q.confirming) || q.answer.Error != "" {
		q.answer.Action = trade.Hold
	}
	var v verdict
	if q.answer.Action != trade.Hold {
		if a.parts.Unwatched {
			q.ID = trade.CandleID(state.Identity.Vault, t.Address, q.candle)
		}
		v = a.judge(ctx, look, t)
	}
	switch {
	case v.waits:
		t.waiting = "its answer waits for another swap to settle"
		return nil
	case v.refused != nil && a.triesAgain(look, q, v.refused):
		t.waiting = a.storable("its order will be tried again: " + v.refused.Detail)
		return nil
	}
	t.answered, t.waiting = false, ""
	a.noteAnswer(&q.answer)
	t.decided = books.Decided{Trace: q.answer.Trace, Decision: books.Decision{
		ID: q.ID, Time: look.Time, Symbol: t.Symbol, Candle: q.candle, Setup: q.setup, Price: q.Price, Values: t.values, Inputs: q.inputs, Sizing: v.sizing,
		Provider: q.answer.Provider, Action: q.answer.Action, Thesis: q.answer.Thesis, Error: a.storable(q.answer.Error),
		Declined: q.strategyBuys && q.answer.Action == trade.Hold && q.answer.Error == "",
	}}
	if v.send != nil && q.answer.Action == trade.Buy && a.Approval {
		return a.propose(look, t, v)
	}
	if v.send != nil {
		return a.send(ctx, look, v, &t.decided)
	}
	if v.refused != nil {
		t.decided.Gate, t.decided.Detail = v.refused.Gate, a.storable(v.refused.Detail)
	}
	if err := a.books.Apply(&t.decided); err != nil {
		return err
	}
	// A shadow leaves as a position would, on the model's word too.
	if s := state.Shadows[t.Symbol]; s != nil && s.EndsOnSell() && q.answer.Action == trade.Sell && t.decided.Gate == risk.GatePosition {
		return a.closeShadow(look, t, trade.ExitSignal, look.Tokens[t.index].Price)
	}
	return a.openShadow(look, t)
}

func (a *Agent) triesAgain(look *trade.Look, q *question, refused *risk.Refusal) bool {
	passing := refused.Gate == risk.GateQuote || refused.Gate == risk.GateSimulation
	return passing && a.Strategy != nil && !a.parts.Await && look.Time-q.Time < min(seconds(retryWindow), a.period/2)
}
