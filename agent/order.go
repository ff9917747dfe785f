package agent

import (
	"context"

	"zqagent/internal/books"
	"zqagent/trade"
)

const bpsWhole = 10_000

// sendFunc journals an order that is signed, and sends it.
type sendFunc = func(context.Context) error

func (a *Agent) deadline(look *trade.Look) int64 { return look.Time + seconds(a.Deadline) }

// quote prices an order afresh, and sets the least that it may return.
func (a *Agent) quote(ctx context.Context, order *trade.Order) (trade.Amount, *refusal) {
	quote, err := a.venue.Quote(ctx, order)
	if err != nil {
		return quote, refuse(gateQuote, "the pool gave no quote: %v", err)
	}
	if quote.Sign() <= 0 {
		return quote, refuse(gateQuote, "the pool would give nothing for %s", order.AmountIn)
	}
	order.MinOut = quote.MulBpsUp(bpsWhole - a.SlippageBps)
	return quote, nil
}

// oracleFloor applies the session's tolerance before the vault does. Our vault
// would refuse the swap anyway; one that only forwards calls would not.
func (a *Agent) oracleFloor(look *trade.Look, seen *trade.TokenLook, order *trade.Order, quote trade.Amount) *refusal {
	if look.Session == nil || !look.Session.Active || seen.Stale != "" {
		return nil
	}
	worth := order.AmountIn.Float() * seen.Price
	if order.Action == trade.Buy {
		worth = order.AmountIn.Float() / seen.Price
	}
	if shortBps := (1 - quote.Float()/worth) * bpsWhole; shortBps > float64(look.Session.MaxSlippageBps) {
		return refuse(gateOracleFloor, "the pool pays %.2f%% less than the oracle's price, and the session allows %.2f%%",
			shortBps/100, float64(look.Session.MaxSlippageBps)/100)
	}
	return nil
}

func (a *Agent) prepare(ctx context.Context, look *trade.Look, order *trade.Order, quote trade.Amount) (sendFunc, *refusal) {
	send, err := a.venue.Prepare(ctx, look, order, quote)
	if err != nil {
		return nil, refuse(gateSimulation, "%v", err)
	}
	return send, nil
}

// order records a decision and sends its swap. The record is committed with the
// signed transaction, so no trade can exist without its reasons.
func (a *Agent) order(ctx context.Context, look *trade.Look, send sendFunc, decided *books.Decided) error {
	if err := a.books.Apply(decided); err != nil {
		return err
	}
	if err := send(ctx); err != nil {
		if !a.books.Holding() {
			return err
		}
		a.raise("transaction", err.Error())
	}
	return a.protect(look) // on paper the swap has already happened
}
