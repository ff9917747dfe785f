package risk

import (
	"time"

	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Protections stop buys after losses. Each is off at zero, and none stops an exit.
type Protections struct {
	// CooldownCandles is how many decisions may not buy a token after it was sold.
	CooldownCandles int
	// StoplossGuardTrades stop-losses within a day lock every token for StoplossGuardLock.
	StoplossGuardTrades int
	StoplossGuardLock   time.Duration
	// DailyLossPct of equity, lost in one UTC day, locks every token until it ends.
	DailyLossPct float64
	// MaxDrawdownPct of equity, lost since its peak, locks every token for MaxDrawdownLock.
	MaxDrawdownPct  float64
	MaxDrawdownLock time.Duration
	// LowProfitTrades round trips of one token within a day, if together they
	// lost money, lock it for LowProfitLock.
	LowProfitTrades int
	LowProfitLock   time.Duration
	// MaxCostPct is the greatest cost of a round trip, as a share of the stake.
	MaxCostPct float64
	// OpenPositions has DailyLossPct and MaxDrawdownPct count open positions at market.
	OpenPositions bool
}

// These are the protections' rules. Each returns when its lock ends, or 0 for no lock.
// The cycle and a search's fast path both go by them.

// ValuesAtMarket reports whether open positions can set a lock.
func (p *Protections) ValuesAtMarket() bool {
	return p.OpenPositions && (p.DailyLossPct > 0 || p.MaxDrawdownPct > 0)
}

// CooldownEnd is for a token that was sold. lastDecided is the open of its last decided candle.
func (p *Protections) CooldownEnd(soldAt, lastDecided, period int64) int64 {
	if p.CooldownCandles == 0 {
		return 0
	}
	nextDecision := max(market.CandleOpen(soldAt, period), lastDecided+2*period)
	return nextDecision + int64(p.CooldownCandles)*period
}

// Outcome is what the protections need to know of a round trip.
type Outcome struct {
	Symbol   string
	ClosedAt int64
	Reason   trade.ExitReason
	// Return is its profit as a fraction of what it spent.
	Return float64
}

func (o Outcome) stoppedOut() bool {
	return o.Reason.IsStop() && o.Return < 0
}

// Day is the verdict on the 24 hours that end with a round trip.
type Day struct {
	// AllLockedUntil comes of too many stop-losses, and TokenLockedUntil of that token's losses.
	AllLockedUntil, TokenLockedUntil int64
	stops, trades                    int
	returns                          float64
}

// JudgesDays reports whether any lock depends on the last day's round trips.
func (p *Protections) JudgesDays() bool { return p.StoplossGuardTrades > 0 || p.LowProfitTrades > 0 }

// JudgeDay takes the recent round trips by their index, the newest last.
func (p *Protections) JudgeDay(count int, outcome func(i int) Outcome) (day Day) {
	if !p.JudgesDays() {
		return day
	}
	last := outcome(count - 1)
	closed := Minute(last.ClosedAt)
	for i := count - 1; i >= 0; i-- {
		o := outcome(i)
		if closed-Minute(o.ClosedAt) >= seconds(24*time.Hour) {
			break
		}
		if o.stoppedOut() {
			day.stops++
		}
		if o.Symbol == last.Symbol {
			day.trades, day.returns = day.trades+1, day.returns+o.Return
		}
	}
	if p.StoplossGuardTrades > 0 && last.stoppedOut() && day.stops >= p.StoplossGuardTrades {
		day.AllLockedUntil = closed + seconds(p.StoplossGuardLock)
	}
	if p.LowProfitTrades > 0 && day.trades >= p.LowProfitTrades && day.returns < 0 {
		day.TokenLockedUntil = closed + seconds(p.LowProfitLock)
	}
	return day
}

// LossLocksEnd is for the limits on the day's loss and on the drawdown, as the curve stands at a time.
func (p *Protections) LossLocksEnd(curve *books.Curve, at int64) (daily, drawdown int64) {
	if p.DailyLossPct > 0 && curve.DayLossPct() >= p.DailyLossPct {
		daily = curve.DayEnd()
	}
	if p.MaxDrawdownPct > 0 && curve.DrawdownPct() >= p.MaxDrawdownPct {
		drawdown = Minute(at) + seconds(p.MaxDrawdownLock)
	}
	return daily, drawdown
}
