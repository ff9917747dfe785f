package backtest

import (
	"zqagent/internal/books"
	"zqagent/market"
	"zqagent/trade"
)

const (
	day = 24 * 60 * 60
	// pointsMax bounds the points of a chart.
	pointsMax = 600
)

// roundTrip is a closed trade, with the market's prices at its two ends.
type roundTrip struct {
	trade.RoundTrip
	token       int
	entry, exit float64
}

// point is the last close of a stretch of candles, as charts show it.
type point struct {
	time int64
	// equity is the agent's, and holding what buy-and-hold would have.
	equity, holding float64
	// drawdownPct is the deepest of the stretch.
	drawdownPct float64
	prices      []float64
}

// holding is what a record knows of one token.
type holding struct {
	quantity float64
	// sold is what its round trip has sold so far, and soldFor the market value of that.
	sold, soldFor float64
	// first is the price at its first decision, or 0 before that.
	first float64
}

// record follows a run. It estimates equity in floats, since it does so at every
// candle; profits come from the books, exactly.
type record struct {
	replay *replay
	costs  Costs
	stake  float64
	wallet float64

	cash     float64
	holdings []holding
	trips    []roundTrip
	// traded is the market value of every swap, in the base.
	traded float64
	swaps  int

	// decided counts the provider's decisions since the last close.
	decided            int
	decisions, invalid int
	blocked, locks     map[string]int

	equity, peak, drawdown, drawdownPct, stretchPct float64
	// days holds the equity at the end of each UTC day since the first decision.
	days   []float64
	today  int64
	began  int64 // the time of the first decision
	stride int
	points []point
}

func newRecord(plan *Plan, replay *replay) *record {
	wallet := plan.Wallet.Float()
	return &record{
		replay: replay, costs: plan.Costs, stake: plan.Settings.Stake.Float(), wallet: wallet, cash: wallet, peak: wallet,
		holdings: make([]holding, len(replay.tracks)), blocked: map[string]int{}, locks: map[string]int{},
		stride: len(replay.times)/pointsMax + 1,
	}
}

func (r *record) commit(c *books.Commit) {
	for i := range c.Decisions {
		d := &c.Decisions[i]
		if d.Provider == books.ExitRuleProvider {
			continue
		}
		r.decided++
		r.decisions++
		if d.Error != "" {
			r.invalid++
		}
		if d.Gate != "" {
			r.blocked[d.Gate]++
		}
	}
	for i := range c.Trades {
		r.fill(&c.Trades[i])
	}
	for i := range c.Locks {
		r.locks[c.Locks[i].Name]++
	}
}

func (r *record) fill(e *books.Entry) {
	token, value, quantity := r.replay.index(e.Token.Symbol), e.Value.Float(), e.Quantity.Float()
	h := &r.holdings[token]
	r.cash, r.swaps = r.cash-e.GasCost.Float(), r.swaps+1
	if e.Action == trade.Buy {
		r.cash, r.traded, h.quantity = r.cash-value, r.traded+value, h.quantity+quantity
		return
	}
	worth := value / r.costs.kept()
	r.cash, r.traded, h.quantity = r.cash+value, r.traded+worth, e.Before.Quantity.Float()-quantity
	h.sold, h.soldFor = h.sold+quantity, h.soldFor+worth
	if e.Closed != nil {
		r.trips = append(r.trips, roundTrip{*e.Closed, token, e.Before.Reference, h.soldFor / h.sold})
		h.sold, h.soldFor = 0, 0
	}
}

// mark values the wallet at the close of a step's candle.
func (r *record) mark(step int) {
	look := &r.replay.look
	r.equity = r.cash
	for i := range r.holdings {
		h, price := &r.holdings[i], look.Tokens[i].Price
		r.equity += h.quantity * price
		if h.first == 0 && r.replay.tracks[i].closed >= market.WarmupCandles {
			h.first = price
			if r.began == 0 {
				r.began, r.today = look.Time, (look.Time-1)/day-1
			}
		}
	}
	if r.began == 0 {
		return
	}
	r.peak = max(r.peak, r.equity)
	if r.equity < r.peak {
		fall := r.peak - r.equity
		r.drawdown, r.stretchPct = max(r.drawdown, fall), max(r.stretchPct, 100*fall/r.peak)
	}
	// A day without candles ends as the one before it did.
	for ; r.today < (look.Time-1)/day; r.today++ {
		r.days = append(r.days, r.lastDay())
	}
	r.days[len(r.days)-1] = r.equity
	if step%r.stride == 0 || len(r.points) == 0 {
		r.addPoint()
	}
}

func (r *record) lastDay() float64 {
	if len(r.days) == 0 {
		return r.wallet
	}
	return r.days[len(r.days)-1]
}

func (r *record) addPoint() {
	p := point{time: r.replay.look.Time, equity: r.equity, holding: r.wallet, drawdownPct: r.stretchPct}
	for i := range r.holdings {
		p.holding += r.stake * r.change(i)
		p.prices = append(p.prices, r.replay.look.Tokens[i].Price)
	}
	r.points, r.drawdownPct, r.stretchPct = append(r.points, p), max(r.drawdownPct, r.stretchPct), 0
}

// change is how far a token's price has moved since its first decision, as a fraction.
func (r *record) change(token int) float64 {
	if first := r.holdings[token].first; first > 0 {
		return r.replay.look.Tokens[token].Price/first - 1
	}
	return 0
}

// finish values the wallet once everything is sold.
func (r *record) finish() { r.mark(0) }
