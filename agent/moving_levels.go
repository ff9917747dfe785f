package agent

import (
	"cmp"
	"context"
	"math"
	"slices"

	"zqagent/agent/risk"
	"zqagent/decision"
	"zqagent/decision/strategy"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// A strategy's take and add_at follow from the last candle and the position. They are worked out
// in every cycle and stored when they change, so no fill, reorg or restart leaves an old one behind.

// moveLevels brings each position's up to date. A strategy that has neither removes them.
func (d *decisions) moveLevels() error {
	if d.parts.Headless && !d.keys.Moves() {
		return nil // no earlier strategy can have left any
	}
	for _, t := range d.deciders {
		p := d.books.State().Positions[t.Symbol]
		if p == nil {
			continue
		}
		var levels trade.MovingLevels
		if d.keys.Moves() {
			if !t.indicators.Ready() || len(t.unread) > 0 {
				continue
			}
			levels = t.runner.MovingLevels(new(d.accountNow(t, p)), p.MovingLevels)
		}
		if levels != p.MovingLevels {
			if err := d.books.Apply(&books.LevelsMoved{Symbol: t.Symbol, MovingLevels: levels}); err != nil {
				return err
			}
		}
	}
	return nil
}

// accountNow is account with the cash as it is now, and every position at its last close.
func (d *decisions) accountNow(t *decider, p *trade.Position) strategy.Account {
	state, account := d.books.State(), d.account(t, p)
	account.Cash = state.Holding(d.Stake.Currency()).Float()
	account.Equity = account.Cash
	for _, other := range d.deciders {
		if held := state.Positions[other.Symbol]; held != nil {
			account.Equity += held.Quantity.Float() * cmp.Or(other.reading.Candle.Close, held.Reference)
		}
	}
	return account
}

// addToPositions makes the buys that add_at calls for. It ends the cycle's trading.
func (d *decisions) addToPositions(ctx context.Context, c *cycle) error {
	if !d.keys.Moves() {
		return nil
	}
	for _, t := range d.deciders {
		p := d.books.State().Positions[t.Symbol]
		if p != nil && d.Exits.AddDue(p.Entry, c.look.Tokens[t.index].ExitRange()) > 0 && d.mayAdd(c, t, p) {
			if err := d.add(ctx, c, t, p); err != nil {
				return err
			}
		}
	}
	return d.moveLevels() // on paper this cycle's swaps have already happened
}

// mayAdd reports whether the last close has been decided on, and nothing else is under way for the token.
func (d *decisions) mayAdd(c *cycle, t *decider, p *trade.Position) bool {
	state := d.books.State()
	decided := !t.asking && !t.answered && t.waiting == "" && c.look.Time < t.reading.Candle.Time+2*d.period
	unconfirmed := slices.ContainsFunc(state.Ledger.Provisional(), func(e books.Entry) bool {
		// A reorg could yet mine an add that reverted, and a plain vault would take it twice.
		return e.Token == t.Token && (e.Kind == books.KindFill || c.look.History == nil)
	})
	waiting := state.Proposals[t.Symbol]
	return decided && !unconfirmed && !c.swapped && !p.BeingSold() && !d.exits.isDue(t.token) &&
		(waiting == nil || waiting.Provider == books.AssistantProvider) && state.StandingOrder(t.Symbol) == nil
}

// add passes a buy through the gates. No model is asked, as none is about a stop. A refused buy is
// tried again in each cycle, and recorded once a candle. One that was not approved waits for the next candle.
func (d *decisions) add(ctx context.Context, c *cycle, t *decider, p *trade.Position) error {
	seen, id := &c.look.Tokens[t.index], trade.AddID(p.ID, t.reading.Candle.Time, p.Swaps())
	var lastGate string
	if cursor := d.books.State().Cursors[t.Symbol]; cursor != nil && cursor.Last.ID == id {
		lastGate = cursor.Last.Gate
	}
	if lastGate == risk.GateRejected || lastGate == risk.GateExpired {
		return nil
	}
	t.advice = strategy.Advice{Runner: t.runner, Account: d.accountNow(t, p), Signal: strategy.Signal{
		Action: trade.Buy, Reason: "the price has fallen to add_at, " + plain.Number(p.AddPrice),
	}}
	q := &t.question
	*q = question{
		Question: risk.Question{
			ID: id, Time: c.look.Time, CandleClose: math.MaxInt64, Price: seen.Price, PoolPrice: seen.PoolPrice,
			Head: seen.Head, Position: p.ID,
		},
		candle: t.reading.Candle.Time, setup: market.Setup(p.Setup), account: t.advice.Account, adds: true,
	}
	q.answer, _ = decision.Rules{Traced: d.parts.Explain}.Begin(&decision.Request{Strategy: &t.advice})
	v := d.judge(ctx, c, t)
	if v.waits || v.refused != nil && lastGate != "" {
		return nil
	}
	decided := &books.Decided{Trace: q.answer.Trace, Decision: books.Decision{
		ID: id, Time: c.look.Time, Symbol: t.Symbol, Setup: q.setup, Price: q.Price, Values: t.values,
		Sizing: v.sizing, Provider: q.answer.Provider, Action: trade.Buy, Thesis: q.answer.Thesis,
	}}
	switch {
	case v.refused != nil:
		decided.Gate, decided.Detail = v.refused.Gate, d.storable(v.refused.Detail)
		return d.books.Apply(decided)
	case d.Approval:
		return d.awaitApproval(c, t, decided, v.ordered(), q)
	}
	return d.orders.send(ctx, c, v, decided)
}
