package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/risk"
	"zqagent/statemgr"
	"zqagent/trade"
)

// verdict is what became of an order: it is ready to send, refused or waiting.
type verdict struct {
	order *trade.Order
	quote trade.Amount
	// send journals the signed order, and sends it.
	send    func(context.Context) error
	refused *risk.Refusal
	// waits is set while another transaction has the nonce. The order is judged again later.
	waits bool
	// sizing says how a strategy's order got its size.
	sizing string
}

// observed is what the gates see of a token.
func (a *Agent) observed(look *trade.Look, t *token) risk.Observed {
	return risk.Observed{Look: look, Token: &look.Tokens[t.index], State: a.books.State(), Stopped: a.books.Control().Stopped, Stall: a.stall}
}

// judge makes the order for a BUY or SELL, and holds it against the present, not
// against its prompt.
func (a *Agent) judge(ctx context.Context, look *trade.Look, t *token) verdict {
	q, seen, limits := &t.question, a.observed(look, t), a.limits()
	if refused := risk.CheckAnswer(q.answer.Action, q.answer.Confidence, &q.Question, &seen, &limits); refused != nil {
		return verdict{refused: refused}
	}
	var order *trade.Order
	var v verdict
	switch {
	case q.answer.Action == trade.Sell:
		p := seen.State.Positions[t.Symbol]
		order = risk.Sale(q.ID, p, risk.Share(p, q.share, &seen), trade.ExitSignal, seen.Token.Price, &seen)
		if order.Partial {
			v.sizing = fmt.Sprintf("%s%% of the position of %s", plain.Number(100*q.share), p.Quantity)
			v.refused = risk.CheckPartialSale(order, &seen, &limits)
		}
	case seen.State.Proposals[t.Symbol] != nil:
		return verdict{refused: risk.Refuse(risk.GateApproval, "an earlier buy of %s still waits for approval", t.Symbol)}
	case a.unsettled(look, "") || a.saleWaits():
		return verdict{waits: true}
	default:
		order = risk.Buy(a.Stake, q.setup, &q.Question, &seen)
		if t.runner != nil {
			v.sizing, v.refused = a.sizeBuy(t, order, &seen)
		}
		if v.refused == nil {
			v.refused = risk.CheckBuy(order, &seen, &limits)
		}
	}
	if v.refused != nil {
		return v
	}
	prepared := a.prepare(ctx, order, &seen, &q.Question)
	prepared.sizing = v.sizing
	return prepared
}

// saleWaits reports whether one of the strategy's sales has yet to be sent.
func (a *Agent) saleWaits() bool {
	return a.keys.sells && slices.ContainsFunc(a.tokens, func(t *token) bool { return t.answered && t.question.answer.Action == trade.Sell })
}

// prepare quotes an order afresh, checks the quote, and has the venue simulate and
// sign it. q is the question behind a buy.
func (a *Agent) prepare(ctx context.Context, order *trade.Order, seen *risk.Observed, q *risk.Question) verdict {
	if held, clashes := books.Namesake(seen.State, order.Token); clashes {
		return verdict{refused: risk.Refuse(risk.GatePosition, "the open position in %s (%s) has this token's symbol or address", held.Symbol, held.Address)}
	}
	order.Deadline = seen.Look.Time + seconds(a.Deadline)
	quote, err := a.venue.Quote(ctx, order)
	var refused *risk.Refusal
	switch limits := a.limits(); {
	case err != nil:
		refused = risk.Refuse(risk.GateQuote, "the pool gave no quote: %v", err)
	case quote.Sign() <= 0 && !writesOff(order, seen.Look):
		refused = risk.Refuse(risk.GateQuote, "the pool would give nothing for %s", order.AmountIn)
	case order.Action == trade.Buy:
		refused = risk.CheckBuyPrice(order, quote, q, seen, &limits)
	}
	if refused == nil {
		refused = risk.CheckOracleFloor(order, quote, seen)
	}
	if refused != nil {
		return verdict{refused: refused}
	}
	order.Quote, order.MinOut = quote, risk.MinOut(quote, a.SlippageBps)
	send, err := a.venue.Prepare(ctx, seen.Look, order, quote)
	if err != nil {
		return verdict{refused: risk.Refuse(risk.GateSimulation, "%v", err)}
	}
	return verdict{order: order, quote: quote, send: send, waits: send == nil}
}

// writesOff reports whether an order may fetch nothing. On paper the exit of a position
// that has become worthless does, which books the loss. A vault would refuse that swap,
// so there the position is written off when the books are next compared with the chain.
func writesOff(order *trade.Order, look *trade.Look) bool {
	return look.Session == nil && order.Action == trade.Sell && !order.Partial &&
		order.AmountIn.Float()*order.Price*look.BaseUSD.Float() < books.DustUSD
}

// send records a decision and sends its swap. The record is committed with the
// signed transaction, so no trade can exist without its reasons.
func (a *Agent) send(ctx context.Context, look *trade.Look, v verdict, decided *books.Decided) error {
	decided.Order = v.order
	if err := a.books.Apply(decided); err != nil {
		return err
	}
	err := v.send(ctx)
	isExit := v.order.Action == trade.Sell && !v.order.Partial
	switch {
	case a.books.Holding():
	case isExit && a.maySign():
		a.outage.unrecorded = lists.Last(append(a.outage.unrecorded, *decided), unrecordedMax)
		a.parts.Log.Warn("an exit goes out without the store, and is booked when that is back",
			zap.String("token", decided.Symbol), zap.Stringer("reason", v.order.Reason), zap.Stringer("decision", decided.ID))
	default:
		return cmp.Or(err, statemgr.ErrLeaseLost)
	}
	if err != nil {
		a.raiseUnsent(look, err)
	}
	return a.protect(look) // on paper the swap has already happened
}
