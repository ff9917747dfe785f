package agent

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/ethrpc"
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

// exitRange is where that price has been since the last look.
func exitRange(t *trade.TokenLook) trade.Range {
	if t.Range.Close == 0 {
		return trade.At(exitPrice(t))
	}
	return t.Range
}

// openExit is all that says when one position must be sold. It shares nothing
// with the books, so it can be judged beside the cycle.
type openExit struct {
	index int // of the token in a look
	rules trade.ExitRules
	entry trade.Entry
	// ordered is a sale that is due at any price.
	ordered trade.ExitReason
}

func (e *openExit) judge(look *trade.Look) (trade.ExitReason, float64) {
	prices := exitRange(&look.Tokens[e.index])
	if reason, price := e.rules.Due(e.entry, prices, look.Time); reason != trade.NoExit {
		return reason, price
	}
	return e.ordered, prices.Close
}

func (e *openExit) due(look *trade.Look) bool {
	reason, _ := e.judge(look)
	return reason != trade.NoExit
}

func (a *Agent) openExit(t *token, p *trade.Position) openExit {
	e := openExit{index: t.index, rules: a.Exits, entry: p.Entry}
	switch {
	case a.Guard:
		e.rules = trade.ExitRules{StopLossPct: a.Exits.StopLossPct}
		if levels, known := a.stopOf(p); known {
			e.rules, e.entry.Levels = trade.ExitRules{}, trade.Levels{StopPrice: levels.StopPrice, Trailed: levels.Trailed}
		}
	case a.forced(t.Symbol):
		e.ordered = trade.ForceExit
	case p.ExitSignal != "":
		e.ordered = trade.ExitSignal
	}
	return e
}

func (a *Agent) stopOf(p *trade.Position) (trade.Levels, bool) {
	if a.parts.StopOf == nil {
		return trade.Levels{}, false
	}
	return a.parts.StopOf(p)
}

// openExits lists the exits of a look that the books have not been brought level with.
func (a *Agent) openExits(look *trade.Look) (exits []openExit) {
	for _, t := range a.tokens {
		if !look.Tokens[t.index].BalanceUnknown {
			if held, _ := a.unreconciled(look, t); held.Position != nil {
				exits = append(exits, a.openExit(t, held.Position))
			}
		}
	}
	return exits
}

// sellable is the least that the balance has left of a position since swaps that
// the books lack moved the head. What is added to it after that is the owner's.
type sellable struct {
	position trade.ID
	most     trade.Amount
	// block is when the balance showed that. Books that were level later, in any copy, know better.
	block uint64
}

// holding is what an exit may sell of a token in this cycle.
func (a *Agent) holding(look *trade.Look, t *token) risk.Holding {
	if !a.level {
		held, bound := a.unreconciled(look, t)
		t.sellable = bound
		return held
	}
	t.sellable = nil
	return risk.Holding{Position: books.PositionIn(a.books.State(), t.Token)}
}

// unreconciled is holding for a look that the books are not level with, and the bound that this look leaves.
func (a *Agent) unreconciled(look *trade.Look, t *token) (risk.Holding, *sellable) {
	state, bound := a.books.State(), t.sellable
	known := books.PositionIn(state, t.Token)
	if known == nil && state.Positions[t.Symbol] != nil {
		return risk.Holding{}, nil
	}
	held := risk.HeldUnreconciled(state, &look.Tokens[t.index])
	switch {
	case known == nil, held.Position != nil && !held.Unexplained:
		return held, nil
	case held.Position == nil:
		return held, &sellable{known.ID, t.Zero(), look.Block}
	case bound == nil || bound.position != known.ID || state.Reconciled.Block > bound.block || bound.most.Cmp(held.Position.Quantity) > 0:
		return held, &sellable{known.ID, held.Position.Quantity, look.Block}
	case bound.most.IsZero():
		return risk.Holding{}, bound
	}
	held.Position.Quantity = bound.most
	return held, bound
}

// exit closes the token's position or shadow, if that is due. It waits for nothing
// but a node, and no veto, lock or stop applies to it.
func (a *Agent) exit(ctx context.Context, look *trade.Look, t *token) error {
	held := a.holding(look, t)
	if held.Position == nil {
		t.dueSince = time.Time{}
		return a.exitShadow(look, t)
	}
	exit := a.openExit(t, held.Position)
	if reason, price := exit.judge(look); reason != trade.NoExit {
		return a.sell(ctx, look, t, held, reason, price)
	}
	t.dueSince = time.Time{}
	if stop, _ := exit.rules.Stop(exit.entry); a.Guard && stop == 0 {
		a.raise("stop "+t.Symbol, fmt.Sprintf("the position in %s has no stop for the guard to enforce; set trading.stop_loss_pct, "+
			"or give the strategy a stop and the guard the agent's redis_url", t.Symbol))
	}
	return a.followPeak(look, t, &held.Position.Entry)
}

// followPeak raises the peak that a trailing stop hangs from. A pool can be pushed,
// so only the feeds' price counts.
func (a *Agent) followPeak(look *trade.Look, t *token, entry *trade.Entry) error {
	if a.Exits.TrailingStopPct == 0 {
		return nil
	}
	if seen := &look.Tokens[t.index]; seen.Stale == "" && exitRange(seen).High > entry.Peak {
		return a.books.Apply(&books.Peaked{Symbol: t.Symbol, Price: exitRange(seen).High})
	}
	return nil
}

// sell sends the exit of a whole position.
func (a *Agent) sell(ctx context.Context, look *trade.Look, t *token, held risk.Holding, reason trade.ExitReason, price float64) error {
	t.dueSince, t.dueReason = cmp.Or(t.dueSince, a.now), reason
	if a.now.Sub(t.dueSince) < a.grace() {
		return nil
	}
	ctx = ethrpc.WithPriority(ctx, ethrpc.Exit)
	p, seen := held.Position, a.observed(look, t)
	v := a.prepare(ctx, risk.Sale(held.ExitID(seen.Token.Head), p, p.Quantity, reason, price, &seen), &seen, nil)
	if v.refused != nil {
		a.raiseBlockedExit(t, reason, "cannot be sent: "+v.refused.Detail)
	}
	if v.send == nil {
		return nil
	}
	decided := &books.Decided{Decision: books.Decision{
		ID: v.order.ID, Time: look.Time, Symbol: t.Symbol, Setup: market.Setup(p.Setup), Price: price,
		Provider: books.ExitRuleProvider, Action: trade.Sell, Thesis: trade.Thesis{Reasoning: reason.String()},
	}}
	if reason == trade.ForceExit {
		decided = a.byHand(look, t, v.order, "forceexit")
	}
	if reason == trade.ExitSignal && a.Strategy != nil {
		decided.Provider, decided.Thesis = a.Strategy.Name, trade.Thesis{Confidence: 100, Reasoning: p.ExitSignal}
		decided.Candle, decided.Setup, decided.Values, decided.Trace = t.reading.Candle.Time, t.reading.Setup, t.values, t.exitTrace
		decided.Inputs = a.inputsLine(t.reading.Candle.Time+a.period, look.Time)
	}
	err := a.send(ctx, look, v, decided)
	if a.level && a.books.State().Positions[t.Symbol] == nil {
		t.dueSince = time.Time{} // on paper it has already happened
	}
	return err
}
