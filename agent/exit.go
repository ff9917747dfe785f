package agent

import (
	"context"
	"fmt"
	"slices"

	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

// exitPrice is the price that exits are judged by: the feeds', which a trade in
// the pool cannot move, and the pool's only while they are stale.
func exitPrice(t *trade.TokenLook) float64 {
	if t.Stale != "" && t.PoolPrice > 0 {
		return t.PoolPrice
	}
	return t.Price
}

// exit closes the token's position or shadow, if that is due. It waits for
// neither the model nor candles, and no veto, lock or stop applies to it.
func (a *Agent) exit(ctx context.Context, look *trade.Look, t *token) error {
	state, seen := a.books.State(), &look.Tokens[t.index]
	position, shadow := state.Positions[t.Symbol], state.Shadows[t.Symbol]
	if position == nil && shadow == nil {
		return nil
	}
	prices := seen.Range
	if prices.Close == 0 {
		prices = trade.At(exitPrice(seen))
	}
	var entry trade.Entry
	if position != nil {
		entry = position.Entry
	} else {
		entry = shadow.Entry
	}
	reason, price := a.Exits.Due(entry, prices, look.Time)
	if reason == trade.NoExit && position != nil && a.forced(t.Symbol) {
		reason, price = trade.ForceExit, prices.Close
	}
	switch {
	case reason == trade.NoExit:
		if a.Exits.TrailingStopPct > 0 && prices.High > entry.Peak {
			return a.books.Apply(&books.Peaked{Symbol: t.Symbol, Price: prices.High})
		}
		return nil
	case position != nil:
		return a.sellByRule(ctx, look, t, reason, price)
	case price > 0 && seen.Stale == "" && a.stall == "": // an outage is no outcome
		return a.books.Apply(&books.ShadowClosed{Symbol: t.Symbol, Time: look.Time, Price: price, Reason: reason})
	}
	return nil
}

func (a *Agent) forced(symbol string) bool {
	return slices.ContainsFunc(a.books.Control().Commands, func(c books.Command) bool {
		return c.Name == books.CommandForceExit && (c.Symbol == "" || c.Symbol == symbol)
	})
}

func (a *Agent) sellByRule(ctx context.Context, look *trade.Look, t *token, reason trade.ExitReason, price float64) error {
	p, seen := a.books.State().Positions[t.Symbol], a.observed(look, t)
	v := a.prepare(ctx, risk.Sale(trade.ExitID(p.ID, p.Sales), p.Quantity, reason, price, &seen), &seen, nil)
	if v.refused != nil {
		a.exitRefused = true
		a.raise("exit "+t.Symbol, fmt.Sprintf("the %s of %s is due but cannot be sent: %s", reason, t.Symbol, v.refused.Detail))
	}
	if v.send == nil {
		return nil
	}
	return a.send(ctx, look, v, &books.Decided{Decision: books.Decision{
		ID: v.order.ID, Time: look.Time, Symbol: t.Symbol, Setup: market.Setup(p.Setup), Price: price,
		Provider: books.ExitRuleProvider, Action: trade.Sell, Thesis: trade.Thesis{Reasoning: reason.String()},
	}})
}
