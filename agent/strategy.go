package agent

import (
	"cmp"
	"fmt"

	"zqagent/decision"
	"zqagent/internal/books"
	"zqagent/internal/plain"
	"zqagent/internal/risk"
	"zqagent/internal/strategy"
	"zqagent/market"
	"zqagent/trade"
)

// strategyKeys says which keys a strategy has, so that a candle costs no more than they need.
type strategyKeys struct{ weight, size, levels, trail, sells bool }

func keysOf(s *strategy.Program) strategyKeys {
	if s == nil {
		return strategyKeys{}
	}
	weight := s.Has("weight")
	return strategyKeys{
		weight: weight, size: weight || s.Has("size"), levels: s.Has("stop") || s.Has("target"),
		trail: s.Has("trail"), sells: weight || s.Has("exit") || s.Has("reduce"),
	}
}

// ownExits reports whether the strategy ends positions by itself.
func (k strategyKeys) ownExits() bool { return k.levels || k.trail || k.sells }

// valueAtClose notes the cash and the equity as candles close, before any swap that
// they cause. The owner's own tokens are no part of it.
func (a *Agent) valueAtClose(state *books.State, look *trade.Look) {
	cash := state.Holding(state.Identity.Base.Currency).Float()
	equity := cash
	for _, t := range a.tokens {
		if p := state.Positions[t.Symbol]; p != nil {
			price := t.feed.last.Close
			if look.Time >= t.feed.last.Time+2*a.period {
				price = cmp.Or(look.Tokens[t.index].Price, price, p.Reference)
			}
			equity += p.Quantity.Float() * price
		}
	}
	a.funds = strategy.NewFunds(equity, cash)
}

// flatAccount is what a strategy sees without a position.
func (a *Agent) flatAccount() strategy.Account {
	return strategy.Account{Equity: a.funds.Equity, Cash: a.funds.Cash, Stake: a.stake, Tokens: len(a.Tokens), Confidence: 100}
}

// heldAccount is what it sees with a position or a shadow, at the token's last close.
func (a *Agent) heldAccount(t *token, entry *trade.Entry) strategy.Account {
	account, closed := a.flatAccount(), t.series.Last().Time+a.period
	account.Holding, account.Entry, account.Buys = true, entry.Reference, 1
	account.Held = int(max(0, closed-entry.OpenedAt+a.period-1) / a.period)
	return account
}

// account is what it sees with a position, which may be nil.
func (a *Agent) account(t *token, p *trade.Position) strategy.Account {
	if p == nil {
		return a.flatAccount()
	}
	account := a.heldAccount(t, &p.Entry)
	account.Quantity, account.Buys, account.Sales = p.Quantity.Float(), 1+p.AddedBuys, p.Sales
	return account
}

// followStrategy does at a candle's close all that needs no decision: it trails the
// stop, notes a signal to sell, and ends a shadow. It does so for candles that were
// missed too, since a signal such as a crossing shows only once.
func (a *Agent) followStrategy(t *token, c *market.Candle, newest, lostLevels bool) error {
	if !a.keys.ownExits() {
		return nil
	}
	state, closed := a.books.State(), c.Time+a.period
	p, shadow, mark := state.Positions[t.Symbol], state.Shadows[t.Symbol], state.Marks[t.Symbol]
	bought := func(at int64) bool { return closed <= at && at < closed+a.period }
	t.missing = ""
	switch {
	case lostLevels && bought(cmp.Or(p.AddedAt, p.OpenedAt)):
		return a.restoreLevels(t, p)
	case lostLevels && bought(p.OpenedAt):
		return a.restoreFirstStop(t, c)
	case mark != nil && c.Time <= mark.Candle:
	case p != nil && closed > p.OpenedAt:
		return a.followPosition(t, p, closed > p.AddedAt && (newest || !a.keys.weight))
	case p == nil && shadow != nil && closed > shadow.OpenedAt:
		return a.followShadow(t, shadow, c)
	case p == nil && a.keys.weight && mark != nil && mark.StoppedAt != 0 && closed >= mark.StoppedAt:
		if t.runner.Decide(new(a.flatAccount())).ZeroWeight {
			return a.books.Apply(&books.Rearmed{Symbol: t.Symbol})
		}
	}
	return nil
}

// followPosition trails a position's stop and, if it may sell, notes a signal to sell all of it.
func (a *Agent) followPosition(t *token, p *trade.Position, maySell bool) error {
	t.advice = strategy.Advice{Runner: t.runner, Account: a.account(t, p)}
	if err := a.trail(t, &t.advice.Account, &p.Levels); err != nil {
		return err
	}
	signal := t.runner.Decide(&t.advice.Account)
	if signal.Missing {
		t.missing = signal.Lack
	}
	if !maySell || signal.Action != trade.Sell || signal.Share < 1 || p.ExitSignal != "" {
		return nil
	}
	if a.parts.Explain {
		t.advice.Signal = signal
		answer, _ := decision.Rules{Traced: true}.Begin(&decision.Request{Strategy: &t.advice})
		t.exitTrace = answer.Trace
	}
	a.funds.ExpectSale(t.advice.Account.Quantity * t.series.Last().Close)
	return a.books.Apply(&books.ExitSignalled{Symbol: t.Symbol, Reason: signal.Reason})
}

func (a *Agent) trail(t *token, account *strategy.Account, levels *trade.Levels) error {
	if !a.keys.trail {
		return nil
	}
	if stop := t.runner.Trail(account); stop > levels.StopPrice {
		return a.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: trade.Levels{StopPrice: stop, Trailed: true}})
	}
	return nil
}

// restoreLevels gives a position the stop and target that its last buy would get at the
// last candle read. The chain does not record them, so one rebuilt from it has none.
func (a *Agent) restoreLevels(t *token, p *trade.Position) error {
	levels := t.runner.LevelsOf(new(a.account(t, p)))
	if levels == (trade.Levels{}) {
		t.missing = "its stop or target has no value"
		return nil
	}
	return a.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: levels})
}

// restoreFirstStop gives a position of several buys the stop of the first, which may be
// the highest. That buy's price is not kept, so its candle's close stands in.
func (a *Agent) restoreFirstStop(t *token, c *market.Candle) error {
	levels, _ := t.runner.Levels(new(a.flatAccount()), a.stake, c.Close)
	return a.books.Apply(&books.StopRaised{Symbol: t.Symbol, Levels: trade.Levels{StopPrice: levels.StopPrice}})
}

// advise has the strategy judge the token's newest candle.
func (a *Agent) advise(state *books.State, t *token) *strategy.Advice {
	advice := &t.advice
	advice.Runner, advice.Account = t.runner, a.account(t, state.Positions[t.Symbol])
	advice.Signal = t.runner.Decide(&advice.Account)
	if advice.Signal.Action != trade.Buy {
		return advice
	}
	mark, shadow := state.Marks[t.Symbol], state.Shadows[t.Symbol]
	switch {
	case a.keys.weight && !advice.Account.Holding && mark != nil && mark.StoppedAt != 0:
		advice.Signal = strategy.Signal{Action: trade.Hold, Reason: state.WhyStoppedOut(t.Symbol)}
	case shadow != nil && a.Strategy.MaxBuys == 1 && (shadow.Cause == books.ShadowDeclined && a.confirms() || shadow.Cause == books.ShadowRejected):
		advice.Signal = strategy.Signal{Action: trade.Hold, Reason: "this trade was declined, and is followed on paper until the strategy would have sold"}
	}
	return advice
}

// sizeBuy gives a buy the strategy's size, stop and target, and says how the size came about.
func (a *Agent) sizeBuy(t *token, order *trade.Order, seen *risk.Observed) (sizing string, refused *risk.Refusal) {
	q := &t.question
	if q.candle != t.reading.Candle.Time {
		return "", &risk.Refusal{Gate: risk.GateOutdated, Detail: "another candle has closed since the question was asked"}
	}
	q.account.Confidence = float64(q.answer.Confidence)
	q.account.Cash = a.funds.AfterSales(seen.State.Holding(a.Stake.Currency()).Float())
	size, err := t.runner.Size(&q.account)
	if err != nil {
		return "", &risk.Refusal{Gate: risk.GateStrategy, Detail: err.Error()}
	}
	wanted, from := a.Stake, "trading.stake_amount is "
	if a.keys.size {
		wanted, from = risk.Amount(size, a.Stake.Currency()), "the strategy asks for "
	}
	var cutTo string
	order.AmountIn, cutTo = risk.Cut(wanted, seen)
	if order.Levels, order.Slopes, err = t.runner.CheckedLevels(&q.account, order.AmountIn.Float(), order.Price); err != nil {
		return "", &risk.Refusal{Gate: risk.GateStrategy, Detail: err.Error()}
	}
	if refused := risk.CheckLevels(order.Levels, order.Price); refused != nil {
		return "", refused
	}
	if p := seen.State.Positions[t.Symbol]; p != nil && a.Exits.Meets(p.Entry, order.Price) {
		return "", &risk.Refusal{Gate: risk.GatePosition, Detail: "the position is being sold"}
	}
	switch {
	case cutTo != "":
		return fmt.Sprintf("%s%s, which is cut to %s: %s", from, plain.Clip(wanted.String(), 60), cutTo, order.AmountIn), nil
	case a.parts.Explain:
		return from + wanted.String(), nil
	}
	return "", nil
}
