package agent

import (
	"context"
	"errors"

	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/trade"
)

// verdict is what became of an order: it is ready to send, refused or waiting.
type verdict struct {
	order *trade.Order
	// send journals the signed order, and sends it.
	send    func(context.Context) error
	refused *risk.Refusal
	// waits is set while another transaction has the nonce. The order is judged again later.
	waits bool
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
	if q.answer.Action == trade.Sell {
		return a.prepare(ctx, risk.Sale(q.ID, seen.Token.Balance, trade.ExitSignal, seen.Token.Price, &seen), &seen, nil)
	}
	if a.unsettled(look, "") {
		return verdict{waits: true}
	}
	order := risk.Buy(a.Stake, q.setup, &q.Question, &seen)
	if refused := risk.CheckBuy(order, &seen, &limits); refused != nil {
		return verdict{refused: refused}
	}
	return a.prepare(ctx, order, &seen, &q.Question)
}

// prepare quotes an order afresh, checks the quote, and has the venue simulate and
// sign it. q is the question behind a buy.
func (a *Agent) prepare(ctx context.Context, order *trade.Order, seen *risk.Observed, q *risk.Question) verdict {
	order.Deadline = seen.Look.Time + seconds(a.Deadline)
	quote, err := a.venue.Quote(ctx, order)
	var refused *risk.Refusal
	switch limits := a.limits(); {
	case err != nil:
		refused = risk.Refuse(risk.GateQuote, "the pool gave no quote: %v", err)
	case quote.Sign() <= 0:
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
	order.MinOut = risk.MinOut(quote, a.SlippageBps)
	send, err := a.venue.Prepare(ctx, seen.Look, order, quote)
	if err != nil {
		return verdict{refused: risk.Refuse(risk.GateSimulation, "%v", err)}
	}
	return verdict{order: order, send: send, waits: send == nil}
}

// send records a decision and sends its swap. The record is committed with the
// signed transaction, so no trade can exist without its reasons.
func (a *Agent) send(ctx context.Context, look *trade.Look, v verdict, decided *books.Decided) error {
	decided.Order = v.order
	if err := a.books.Apply(decided); err != nil {
		return err
	}
	if err := v.send(ctx); err != nil {
		if !a.books.Holding() {
			return err
		}
		a.raise("transaction", err.Error())
	}
	return a.protect(look) // on paper the swap has already happened
}

// protect sets the locks that newly confirmed round trips and reverts call for.
// They are committed with what caused them, so a lifted lock stays lifted.
func (a *Agent) protect(look *trade.Look) (err error) {
	state := a.books.State()
	for _, lock := range risk.Locks(&a.Protections, state, state.Performance.Trades-a.tradesSeen, a.period, look.Time) {
		err = errors.Join(err, a.books.Apply(&books.Locked{Lock: lock}))
	}
	a.tradesSeen = state.Performance.Trades
	return err
}
