package fastpath

import (
	"time"

	"zqagent/internal/books"
	"zqagent/internal/lists"
	"zqagent/internal/risk"
	"zqagent/internal/timeframe"
	"zqagent/trade"
)

// locks is what the protections remember. A lock only ever ends later, so one time stands for them all.
type locks struct {
	lockedUntil int64
	// equity follows valuations at market, or without those the closed round trips.
	equity books.Equity
	recent []Trip
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// protect sets the locks that a round trip calls for, as risk.Locks does.
func (r *run) protect(t *token, trip *Trip) {
	p := &r.settings.Protections
	if p.CooldownCandles > 0 {
		nextDecision := max(timeframe.Open(r.now, r.Period), t.Candles[t.decided-1].Time+2*r.Period)
		t.lockedUntil = max(t.lockedUntil, nextDecision+int64(p.CooldownCandles)*r.Period)
	}
	if p.StoplossGuardTrades > 0 || p.LowProfitTrades > 0 {
		r.recent = lists.Last(append(r.recent, *trip), books.RoundTripsKept)
		r.afterBadDay(t, trip)
	}
	if !p.OpenPositions {
		equity := r.cash
		for i := range r.tokens {
			if other := &r.tokens[i]; other.holding {
				equity += other.position.cost
			}
		}
		r.equity.Curve.Add(r.now, trip.Profit, equity)
		r.limitLosses()
	}
}

func (r *run) afterBadDay(t *token, last *Trip) {
	p, closed := &r.settings.Protections, risk.Minute(r.now)
	stopped := func(trip *Trip) bool {
		return (trip.Reason == trade.StopLoss || trip.Reason == trade.TrailingStop) && trip.Profit < 0
	}
	stops, own, returns := 0, 0, 0.0
	for i := len(r.recent) - 1; i >= 0 && closed-risk.Minute(r.recent[i].ClosedAt) < seconds(risk.GuardWindow); i-- {
		trip := &r.recent[i]
		if stopped(trip) {
			stops++
		}
		if trip.Symbol == last.Symbol {
			own, returns = own+1, returns+trip.Profit/trip.Spent
		}
	}
	if p.StoplossGuardTrades > 0 && stopped(last) && stops >= p.StoplossGuardTrades {
		r.lockedUntil = max(r.lockedUntil, closed+seconds(p.StoplossGuardLock))
	}
	if p.LowProfitTrades > 0 && own >= p.LowProfitTrades && returns < 0 {
		t.lockedUntil = max(t.lockedUntil, closed+seconds(p.LowProfitLock))
	}
}

// valueAtMarket lets the daily loss and the drawdown see open positions.
func (r *run) valueAtMarket() {
	if !r.valuesAtMarket {
		return
	}
	profit, equity := r.profit, r.cash
	for i := range r.tokens {
		if t := &r.tokens[i]; t.holding {
			p := &t.position
			worth := p.quantity * t.price
			profit, equity = profit+(worth+p.proceeds-p.cost-p.spent-p.gas), equity+worth
		}
	}
	e := &r.equity
	if e.Valued && profit == e.Profit {
		return
	}
	if e.Valued {
		e.Curve.Add(r.now-1, profit-e.Profit, equity) // a valuation at midnight ends the day before
	}
	e.Profit, e.Valued = profit, true
	r.limitLosses()
}

func (r *run) limitLosses() {
	p, curve := &r.settings.Protections, &r.equity.Curve
	if p.DailyLossPct > 0 && curve.DayLossPct() >= p.DailyLossPct {
		r.lockedUntil = max(r.lockedUntil, curve.DayEnd())
	}
	if until := risk.Minute(r.now) + seconds(p.MaxDrawdownLock); p.MaxDrawdownPct > 0 && curve.DrawdownPct() >= p.MaxDrawdownPct && until > r.now {
		r.lockedUntil, curve.Peak = max(r.lockedUntil, until), curve.Growth
	}
}
