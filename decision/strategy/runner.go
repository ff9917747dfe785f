package strategy

import (
	"math"

	"zqagent/decision/strategy/formula"
	"zqagent/market"
	"zqagent/trade"
)

// Runner follows one token's candles for a program. What it says depends only on
// those and on the account that it is shown, so it may be asked about several
// accounts at one candle. It is not safe for concurrent use.
type Runner struct {
	program *Program
	machine *formula.Machine
	symbol  string
	candles int
	// signalled has the inputs that only a signal gives a value.
	signalled []string
}

// Account is the money and the position that a decision is about.
type Account struct {
	// Equity and Cash are in the base, without the owner's own tokens.
	Equity, Cash float64
	// Stake is what a buy spends where the strategy gives no size.
	Stake float64
	// Tokens is how many are traded.
	Tokens int
	// Claimed is the share of equity that all tokens' portfolio_weight comes to. Above 1 it scales each down.
	Claimed float64
	// Holding is set when there is a position. Without one only Confidence is read of the rest.
	Holding bool
	// JustBought is set when its last buy came after the close.
	JustBought bool
	// FirstBuy and LastBuy are the prices of those orders, and Peak the highest price since the first.
	FirstBuy, LastBuy, Peak float64
	// Entry is the mean reference price, and Quantity is in whole tokens.
	Entry, Quantity float64
	// Held is the position's age in candles.
	Held, Buys, Sales int
	// Confidence is the model's, and should be 100 without one.
	Confidence float64
}

// buys counts a position that was stored without a count as bought once.
func (a *Account) buys() int { return max(a.Buys, 1) }

// Signal is what a strategy asks for.
type Signal struct {
	Action trade.Action
	// Share is the part of the position that a SELL sells, in (0, 1]. Exactly 1 is all.
	Share float64
	// ZeroWeight is set when the weight is exactly 0.
	ZeroWeight bool
	// Missing is set when exit, weight or trail has no value while holding, and
	// Lack then says which, and why. Such a signal is never a BUY.
	Missing bool
	Lack    string
	// Reason names the condition that held, the part of it that failed, or the missing value.
	Reason string
}

// SellsAll reports whether the signal is to sell the whole position.
func (s Signal) SellsAll() bool { return s.Action == trade.Sell && s.Share >= 1 }

// NewRunner returns a runner that has seen no candle. input may be nil. It returns
// the last value of a series that was known at a Unix time, or NaN.
func (p *Program) NewRunner(symbol string, input func(name string, at int64) float64) *Runner {
	return &Runner{program: p, machine: p.graph.NewMachine(symbol, input), symbol: symbol}
}

// AddOther takes the next candle of a token that of() names, in any letter case.
// Give every such candle that opens no later than the token's own before that one;
// later ones wait until their time. Any other symbol is ignored, the token's own too.
func (r *Runner) AddOther(symbol string, c market.Candle) { r.machine.AddOther(symbol, c) }

// Add takes the token's next candle. It ignores one that is not newer than the last.
func (r *Runner) Add(c market.Candle) {
	if r.machine.Add(c) {
		r.candles++
	}
}

// Len is the number of the token's candles seen.
func (r *Runner) Len() int { return r.candles }

// show gives the machine the account.
func (r *Runner) show(a *Account) {
	if !r.program.graph.NeedsAccount() {
		return
	}
	none := math.NaN()
	shown := formula.Account{
		Equity: a.Equity, Cash: a.Cash, Confidence: a.Confidence,
		Entry: none, FirstBuy: none, LastBuy: none, Peak: none,
	}
	if a.Holding {
		shown.FirstBuy, shown.LastBuy, shown.Peak = a.FirstBuy, a.LastBuy, a.Peak
		shown.Holding, shown.Entry, shown.Held = 1, a.Entry, float64(a.Held)
		shown.Buys, shown.Sales = float64(a.buys()), float64(a.Sales)
	}
	shown.ProfitPct = (r.machine.Close() - shown.Entry) / shown.Entry * 100
	r.machine.SetAccount(&shown)
}

// lack says why a key has no value. It is empty when the key has one, or is absent.
func (r *Runner) lack(k key) string {
	rule := r.program.rules[k]
	if rule == nil || !math.IsNaN(r.machine.Value(rule.node)) {
		return ""
	}
	return rule.lack(r.machine, rule.node)
}

// value returns a key's value, or 0 when the key is absent.
func (r *Runner) value(k key) float64 {
	if rule := r.program.rules[k]; rule != nil {
		return r.machine.Value(rule.node)
	}
	return 0
}

// Decide applies the rules to the newest candle, and allocates nothing. Waiting for
// the first market.WarmupCandles is left to the caller.
func (r *Runner) Decide(a *Account) (s Signal) {
	r.show(a)
	if r.program.weight != nil {
		r.followWeight(a, &s)
	} else {
		r.followConditions(a, &s)
	}
	if a.Holding {
		for _, k := range [...]key{takeKey, trailKey, r.program.weightKey(), exitKey} {
			if lack := r.fault(k); lack != "" {
				s.Missing, s.Lack = true, lack
			}
		}
	}
	if s.Action == trade.Buy {
		if why := r.unsureOfSelling(a, &s); why != "" {
			s.Action, s.Reason = trade.Hold, why
		}
	}
	return s
}

// unsureOfSelling returns a reason not to buy when a selling rule has no value, or
// when flat, has too little history to have one.
func (r *Runner) unsureOfSelling(a *Account, s *Signal) string {
	if s.Missing {
		return s.Lack
	}
	if a.Holding {
		return r.fault(reduceKey)
	}
	for _, part := range r.program.awaited {
		if r.candles <= part.node.Lookback && math.IsNaN(r.machine.Value(part.node)) {
			return part.rule.lack(r.machine, part.node)
		}
	}
	return ""
}

func (r *Runner) followConditions(a *Account, s *Signal) {
	p := r.program
	s.Action, s.Reason = trade.Hold, p.boughtEnough
	if a.Holding {
		exits := false
		if reduce := p.rules[reduceKey]; reduce != nil {
			s.Reason = "reduce is not above 0"
			if lack := r.lack(reduceKey); lack != "" {
				s.Reason = lack
			}
		}
		if exit := p.rules[exitKey]; exit != nil {
			exits, s.Reason = exit.judge(r.machine)
		}
		switch share := r.value(reduceKey); {
		case exits:
			s.Action, s.Share = trade.Sell, 1
			return
		case share > 0:
			s.Action, s.Share, s.Reason = trade.Sell, min(share, 1), "reduce is above 0"
			return
		case a.buys() >= p.MaxBuys || p.rules[addKey] != nil:
			return
		}
	}
	var enters bool
	enters, s.Reason = p.rules[enterKey].judge(r.machine)
	if enters {
		s.Action = trade.Buy
	}
}

// allotment is how much of a token its weight asks for, and how much is held, in the base.
type allotment struct{ weight, slice, wanted, held float64 }

// weight is from 0 to 1, or missing. There are no shorts and no leverage.
func (r *Runner) weight() float64 { return min(max(r.value(r.program.weightKey()), 0), 1) }

// Claim returns the token's part of Account.Claimed. One that cannot be decided on, since
// it is not current or its portfolio_weight is missing, claims what it has.
func (r *Runner) Claim(a *Account, current bool) float64 {
	r.show(a)
	if weight := r.weight(); current && !math.IsNaN(weight) {
		return weight
	}
	if held := a.Quantity * r.machine.Close() / a.Equity; a.Holding && isFinite(held) {
		return held
	}
	return 0
}

func (r *Runner) allotment(a *Account) allotment {
	t := allotment{weight: r.weight(), slice: a.Equity / float64(max(a.Tokens, 1))}
	if r.program.rules[portfolioKey] != nil {
		t.slice = a.Equity / max(a.Claimed, 1)
	}
	t.wanted = t.weight * t.slice
	if a.Holding {
		t.held = a.Quantity * r.machine.Close()
	}
	return t
}

func (r *Runner) followWeight(a *Account, s *Signal) {
	t := r.allotment(a)
	s.Action, s.ZeroWeight = trade.Hold, t.weight == 0
	switch {
	case math.IsNaN(t.weight):
		s.Reason = r.lack(r.program.weightKey())
	case s.ZeroWeight && a.Holding:
		s.Action, s.Share, s.Reason = trade.Sell, 1, "weight is 0"
	case s.ZeroWeight:
		s.Reason = "weight is 0"
	case !(t.wanted > 0) || !isFinite(t.wanted+t.held):
		s.Reason = "there is no equity for weight to be a share of"
	case a.Holding && math.Abs(t.wanted-t.held) <= r.program.RebalancePct/100*max(t.wanted, t.held):
		s.Reason = r.program.nearWeight
	case t.wanted > t.held:
		s.Action, s.Reason = trade.Buy, "weight is above the share held"
	default:
		s.Action, s.Share, s.Reason = trade.Sell, (t.held-t.wanted)/t.held, "weight is below the share held"
	}
}

// Trail returns the price that the stop should rise to. It is 0 when it is absent,
// missing or no price.
func (r *Runner) Trail(a *Account) float64 {
	if r.program.rules[trailKey] == nil {
		return 0
	}
	r.show(a)
	return r.price(trailKey)
}

// MovingLevels returns a position's take and add_at. They follow from the last candle and
// the account alone, except that a take without a value stays where it was.
func (r *Runner) MovingLevels(a *Account, was trade.MovingLevels) trade.MovingLevels {
	signal := r.Decide(a)
	levels := trade.MovingLevels{TakePrice: r.price(takeKey), AddPrice: r.price(addKey)}
	if r.lack(takeKey) != "" {
		levels.TakePrice = was.TakePrice
	}
	// A level that has not fallen with the last buy would otherwise make every other at once.
	repeats := a.JustBought && levels.AddPrice >= a.LastBuy
	if repeats || a.buys() >= r.program.MaxBuys || r.unsureOfSelling(a, &signal) != "" {
		levels.AddPrice = 0
	}
	return levels
}

func (r *Runner) price(k key) float64 {
	if x := r.value(k); x > 0 {
		return x
	}
	return 0
}
