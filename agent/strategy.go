package agent

import (
	"cmp"
	"context"

	"zqagent/agent/risk"
	"zqagent/decision"
	"zqagent/decision/strategy"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// readCandles runs the candles that have arrived through the strategy, and does to each
// position, real or on paper, what they would have done as they closed.
func (d *decisions) readCandles(ctx context.Context, c *cycle) error {
	d.market.fetch(ctx, c, d.undecided)
	closing := !d.program.IsFallback && d.market.hasUnread()
	if closing {
		d.valueAtClose(d.books.State(), c.look)
	}
	for _, t := range d.deciders {
		if err := d.followCandles(ctx, c, t); err != nil {
			return err
		}
	}
	if closing {
		d.sumClaims(d.books.State())
	}
	return d.moveLevels()
}

// sumClaims finds what the traded tokens' portfolio_weight comes to at the newest close.
func (d *decisions) sumClaims(state *books.State) {
	if !d.keys.Portfolio {
		return
	}
	traded, newest := d.deciders[:len(d.Tokens)], int64(0)
	for _, t := range traded {
		newest = max(newest, t.reading.Candle.Time)
	}
	for _, t := range traded {
		current := t.indicators.Ready() && t.reading.Candle.Time == newest
		d.funds.Claimed += t.runner.Claim(new(d.account(t, state.Positions[t.Symbol])), current)
	}
}

func (d *decisions) followCandles(ctx context.Context, c *cycle, t *decider) error {
	trails := d.Exits.TrailingStopPct > 0 && !d.parts.Await
	if trails {
		if err := d.noteUnwatched(c.look, t); err != nil {
			return err
		}
	}
	p := d.books.State().Positions[t.Symbol]
	lostLevels := p != nil && d.keys.Levels && p.Levels == trade.Levels{}
	missedPeak := trails && p != nil && p.Unwatched.Until != 0
	read, err := d.market.read(t.tokenSeries, c.look.Time, func(candle *market.Candle, newest bool) error {
		t.dropSignalQuestion()
		d.study.take(c, t, candle, newest)
		if missedPeak {
			if err := d.raiseMissedPeak(t, candle, d.period); err != nil {
				return err
			}
		}
		if d.keys.Peak && p != nil {
			if err := d.followPeak(t, p, candle); err != nil {
				return err
			}
		}
		return d.followStrategy(t, candle, newest, lostLevels)
	})
	if err != nil {
		return err
	}
	if read > 0 && d.parts.Explain {
		t.runner.Decide(new(d.account(t, p))) // the values may depend on the account
		t.values = d.storable(t.runner.ValuesLine())
	}
	if p == nil {
		return nil
	}
	if missedPeak {
		d.fetchMissedMinutes(c, t)
	}
	if lostLevels && p.Levels == (trade.Levels{}) && t.indicators.Ready() {
		return d.restoreLevels(t, p) // the candle of its buy is not among those that were read
	}
	switch {
	case d.exits.isDue(t.token):
	case missedPeak && read > 0:
		return d.exits.check(ctx, c, t.token)
	case p.ExitSignal != "":
		if held := d.exits.holding(c, t.token); held.Position != nil {
			return d.exits.sell(ctx, c, t.token, held, trade.ExitSignal, c.look.Tokens[t.index].ExitRange().Close)
		}
	}
	return nil
}

// valueAtClose notes the cash and the equity as candles close, before any swap that
// they cause. The owner's own tokens are no part of it.
func (d *decisions) valueAtClose(state *books.State, look *trade.ChainState) {
	cash := state.Holding(state.Identity.Base.Currency).Float()
	equity := cash
	for _, t := range d.deciders {
		if p := state.Positions[t.Symbol]; p != nil {
			price := t.feed.last.Close
			if look.Time >= t.feed.last.Time+2*d.period {
				price = cmp.Or(d.trustedPrice(&look.Tokens[t.index]), price, p.Reference)
			}
			equity += p.Quantity.Float() * price
		}
	}
	d.funds = strategy.NewFunds(equity, cash)
}

// flatAccount is what a strategy sees without a position.
func (d *decisions) flatAccount() strategy.Account { return d.funds.Account(d.stake, len(d.Tokens)) }

// account is what it sees at the token's last close with a position, which may be nil.
func (d *decisions) account(t *decider, p *trade.Position) strategy.Account {
	account := d.flatAccount()
	if p != nil {
		account.Hold(&p.Entry, p.Quantity.Float(), t.indicators.Last().Time+d.period, d.period)
		account.Buys, account.Sales = p.BuyOrders(), p.SaleOrders()
		account.JustBought = max(p.OpenedAt, p.AddedAt) >= t.indicators.Last().Time+d.period
	}
	return account
}

// followPeak raises a position's peak by a candle, so that it does not depend on when the agent
// was running. A buy that followed the close before it at once counts as made at the open.
func (d *decisions) followPeak(t *decider, p *trade.Position, c *market.Candle) error {
	peak := c.High
	if p.OpenedAt > c.Time+min(d.period/2, seconds(risk.ShortestAnswerLife)) {
		peak = c.Close // its high may have come before the buy
	}
	if c.Time+d.period <= p.OpenedAt || peak <= p.Peak {
		return nil
	}
	return d.books.Apply(&books.Peaked{Symbol: t.Symbol, Price: peak})
}

// followStrategy does at a candle's close all that needs no decision: it trails the stop,
// and notes a signal to sell. It does so for candles that were missed too,
// since a signal such as a crossing shows only once.
func (d *decisions) followStrategy(t *decider, c *market.Candle, newest, lostLevels bool) error {
	if !d.keys.OwnExits() {
		return nil
	}
	state, closed := d.books.State(), c.Time+d.period
	p, cursor := state.Positions[t.Symbol], state.Cursors[t.Symbol]
	causedBuyAt := func(at int64) bool { return closed <= at && at < closed+d.period }
	t.missing = ""
	switch {
	case lostLevels && causedBuyAt(cmp.Or(p.AddedAt, p.OpenedAt)):
		return d.restoreLevels(t, p)
	case lostLevels && causedBuyAt(p.OpenedAt):
		return d.restoreFirstStop(t, c)
	case cursor != nil && c.Time <= cursor.Candle:
	case p != nil && closed > p.OpenedAt && d.keys.JudgesPositions():
		// A buy since the close overrules its signal to sell, unless that buy was add_at's.
		overruled := closed <= p.AddedAt && (!d.keys.Adds || !newest)
		return d.followPosition(t, p, !overruled && (newest || !d.keys.Weight))
	case p == nil && d.keys.Weight && cursor != nil && cursor.StoppedAt != 0 && closed >= cursor.StoppedAt:
		if t.runner.Decide(new(d.flatAccount())).ZeroWeight {
			return d.books.Apply(&books.Rearmed{Symbol: t.Symbol})
		}
	}
	return nil
}

// followPosition trails a position's stop and, if it may sell, notes a signal to sell all of it.
func (d *decisions) followPosition(t *decider, p *trade.Position, maySell bool) error {
	t.advice = strategy.Advice{Runner: t.runner, Account: d.account(t, p)}
	if err := d.trail(t, &t.advice.Account, &p.Levels); err != nil {
		return err
	}
	signal := t.runner.Decide(&t.advice.Account)
	if signal.Missing {
		t.missing = signal.Lack
	}
	if !maySell || !signal.SellsAll() || p.ExitSignal != "" {
		return nil
	}
	if d.parts.Explain {
		t.advice.Signal = signal
		answer, _ := decision.Rules{Traced: true}.Begin(&decision.Request{Strategy: &t.advice})
		t.exitTrace = answer.Trace
	}
	d.funds.ExpectSale(t.advice.Account.Quantity * t.indicators.Last().Close)
	return d.books.Apply(&books.ExitSignalled{Symbol: t.Symbol, Reason: signal.Reason})
}

// explainExit says who wanted an exit, where that was not an exit rule.
func (d *decisions) explainExit(c *cycle, of token, decided *books.Decided) {
	t := d.deciders[of.index]
	switch p := d.books.State().Positions[t.Symbol]; {
	case decided.Order.Reason == trade.ForceExit:
		decided.Decision = byHand(c.look, t, decided.Order, "forceexit").Decision
	case decided.Order.Reason == trade.ExitSignal && !d.program.IsFallback && p != nil:
		decided.Provider, decided.Thesis = d.program.Name, trade.Thesis{Confidence: 100, Reasoning: p.ExitSignal}
		decided.Candle, decided.Setup = t.reading.Candle.Time, t.reading.Setup
		decided.Values, decided.Trace = t.values, t.exitTrace
		decided.Inputs = d.market.inputs.line(t.inputs, t.reading.Candle.Time+d.period, c.look.Time)
	}
}

func (d *decisions) trail(t *decider, account *strategy.Account, levels *trade.Levels) error {
	if stop := t.runner.Trail(account); stop > levels.StopPrice {
		return d.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: trade.Levels{StopPrice: stop, Trailed: true}})
	}
	return nil
}

// restoreLevels gives a position the stop and target that its last buy would get at the
// last candle read. The chain does not record them, so one rebuilt from it has none.
func (d *decisions) restoreLevels(t *decider, p *trade.Position) error {
	levels := t.runner.LevelsOf(new(d.account(t, p)))
	if levels == (trade.Levels{}) {
		t.missing = "its stop or target has no value"
		return nil
	}
	return d.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: levels})
}

// restoreFirstStop gives a position of several buys the stop of the first, which may be
// the highest. That buy's price is not kept, so its candle's close stands in.
func (d *decisions) restoreFirstStop(t *decider, c *market.Candle) error {
	levels, _ := t.runner.Levels(new(d.flatAccount()), d.stake, c.Close)
	return d.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: trade.Levels{StopPrice: levels.StopPrice}})
}

// advise has the strategy judge the token's newest candle.
func (d *decisions) advise(state *books.State, t *decider) *strategy.Advice {
	advice := &t.advice
	advice.Runner, advice.Account = t.runner, d.account(t, state.Positions[t.Symbol])
	advice.Signal = t.runner.Decide(&advice.Account)
	if advice.Signal.Action != trade.Buy || d.program.IsFallback {
		return advice
	}
	cursor := state.Cursors[t.Symbol]
	switch {
	case d.keys.Weight && !advice.Account.Holding && cursor != nil && cursor.StoppedAt != 0:
		advice.Signal = strategy.Signal{Action: trade.Hold, Reason: state.WhyStoppedOut(t.Symbol)}
	case d.program.MaxBuys == 1 && d.wasDeclined(state, t):
		advice.Signal = strategy.Signal{
			Action: trade.Hold,
			Reason: "this trade was declined, and is followed on paper until the strategy would have sold",
		}
	}
	return advice
}
