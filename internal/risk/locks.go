package risk

import (
	"fmt"
	"time"

	"zqagent/internal/books"
	"zqagent/internal/timeframe"
	"zqagent/trade"
)

const (
	// revertsMax swaps that revert in a row stop buys for revertPause.
	revertsMax  = 3
	revertPause = time.Hour
	// GuardWindow is how far back StoplossGuard and LowProfitPairs look.
	GuardWindow = 24 * time.Hour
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

// Minute drops the seconds by which a block trails its candle, so that a span of
// whole candles comes out the same on a chain as in a backtest.
func Minute(unix int64) int64 { return unix - unix%60 }

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// The names of the locks that need no more of the books than a name.
const (
	CooldownLock      = "CooldownPeriod"
	stoplossGuardLock = "StoplossGuard"
	lowProfitLock     = "LowProfitPairs"
)

// lockList collects the locks that one moment calls for.
type lockList struct {
	*Protections
	now   int64
	locks []books.Lock
}

func (l *lockList) add(name, symbol string, until int64, format string, args ...any) {
	if until > l.now {
		l.locks = append(l.locks, books.Lock{Name: name, Symbol: symbol, Reason: fmt.Sprintf(format, args...), Since: l.now, Until: until})
	}
}

// Locks returns the locks that reverts call for, and those that the newest of the
// confirmed round trips do. period is a candle's length in seconds.
func Locks(p *Protections, state *books.State, newTrips int, period, now int64) []books.Lock {
	l, performance := lockList{Protections: p, now: now}, &state.Performance
	if performance.RevertStreak >= revertsMax {
		l.add(books.RevertLock, "", now+seconds(revertPause), "%d swaps in a row reverted", performance.RevertStreak)
	}
	trips := performance.Recent
	for i := max(0, len(trips)-newTrips); i < len(trips); i++ {
		l.cooldown(&trips[i], state.Marks[trips[i].Symbol], period)
		l.afterBadDay(trips[:i+1])
	}
	if newTrips > 0 && len(trips) > 0 && !p.OpenPositions {
		l.limitLosses(&performance.Curve, trips[len(trips)-1].ClosedAt)
	}
	return l.locks
}

// LocksAtMarket returns the locks that equity calls for, just after it was valued at market.
func LocksAtMarket(p Protections, equity *books.Equity, now int64) []books.Lock {
	if equity.LockedDay == equity.Curve.Day {
		p.DailyLossPct = 0
	}
	l := lockList{Protections: &p, now: now}
	l.limitLosses(&equity.Curve, now)
	return l.locks
}

func (l *lockList) cooldown(trip *trade.RoundTrip, mark *books.Mark, period int64) {
	if l.CooldownCandles == 0 {
		return
	}
	nextDecision := timeframe.Open(trip.ClosedAt, period)
	if mark != nil {
		nextDecision = max(nextDecision, mark.Candle+2*period)
	}
	l.add(CooldownLock, trip.Symbol, nextDecision+int64(l.CooldownCandles)*period, "%s was just sold", trip.Symbol)
}

// afterBadDay looks at the day that ends with the last of some round trips.
func (l *lockList) afterBadDay(trips []trade.RoundTrip) {
	last := &trips[len(trips)-1]
	closed := Minute(last.ClosedAt)
	stopped := func(trip *trade.RoundTrip) bool {
		return (trip.Reason == trade.StopLoss || trip.Reason == trade.TrailingStop) && trip.Profit.Sign() < 0
	}
	stops, own, returns := 0, 0, 0.0
	for i := len(trips) - 1; i >= 0 && closed-Minute(trips[i].ClosedAt) < seconds(GuardWindow); i-- {
		if stopped(&trips[i]) {
			stops++
		}
		if trips[i].Symbol == last.Symbol {
			own, returns = own+1, returns+trips[i].Return()
		}
	}
	if l.StoplossGuardTrades > 0 && stopped(last) && stops >= l.StoplossGuardTrades {
		l.add(stoplossGuardLock, "", closed+seconds(l.StoplossGuardLock), "%d stop-losses within a day", stops)
	}
	if l.LowProfitTrades > 0 && own >= l.LowProfitTrades && returns < 0 {
		l.add(lowProfitLock, last.Symbol, closed+seconds(l.LowProfitLock), "%d trades of %s within a day made %.2f%% together", own, last.Symbol, 100*returns)
	}
}

func (l *lockList) limitLosses(curve *books.Curve, at int64) {
	if loss := curve.DayLossPct(); l.DailyLossPct > 0 && loss >= l.DailyLossPct {
		l.add(books.DailyLossLock, "", curve.DayEnd(), "%.2f%% of equity was lost today", loss)
	}
	if drawdown := curve.DrawdownPct(); l.MaxDrawdownPct > 0 && drawdown >= l.MaxDrawdownPct {
		l.add(books.DrawdownLock, "", Minute(at)+seconds(l.MaxDrawdownLock), "equity is %.2f%% below its peak", drawdown)
	}
}
