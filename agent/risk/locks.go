package risk

import (
	"fmt"
	"time"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	// RevertsMax swaps that revert in a row stop buys for revertPause.
	RevertsMax  = 3
	revertPause = time.Hour
)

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
		l.locks = append(l.locks, books.Lock{
			Name: name, Symbol: symbol, Reason: fmt.Sprintf(format, args...), Since: l.now, Until: until,
		})
	}
}

// Locks returns the locks that reverts call for, and those that the newest of the
// confirmed round trips do. period is a candle's length in seconds.
func Locks(p *Protections, state *books.State, newTrips int, period, now int64) []books.Lock {
	l, performance := lockList{Protections: p, now: now}, &state.Performance
	if performance.RevertStreak >= RevertsMax {
		l.add(books.RevertLock, "", now+seconds(revertPause), "%d swaps in a row reverted", performance.RevertStreak)
	}
	trips := performance.Recent
	for i := max(0, len(trips)-newTrips); i < len(trips); i++ {
		l.cooldown(&trips[i], state.Cursors[trips[i].Symbol], period)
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

func (l *lockList) cooldown(trip *trade.RoundTrip, mark *books.DecisionCursor, period int64) {
	var lastDecided int64
	if mark != nil {
		lastDecided = mark.Candle
	}
	l.add(CooldownLock, trip.Symbol, l.CooldownEnd(trip.ClosedAt, lastDecided, period), "%s was just sold", trip.Symbol)
}

// afterBadDay looks at the day that ends with the last of some round trips.
func (l *lockList) afterBadDay(trips []trade.RoundTrip) {
	symbol := trips[len(trips)-1].Symbol
	day := l.JudgeDay(len(trips), func(i int) Outcome {
		return Outcome{trips[i].Symbol, trips[i].ClosedAt, trips[i].Reason, trips[i].Return()}
	})
	if day.AllLockedUntil > 0 {
		l.add(stoplossGuardLock, "", day.AllLockedUntil, "%d stop-losses within a day", day.stops)
	}
	if day.TokenLockedUntil > 0 {
		l.add(lowProfitLock, symbol, day.TokenLockedUntil,
			"%d trades of %s within a day made %.2f%% together", day.trades, symbol, 100*day.returns)
	}
}

func (l *lockList) limitLosses(curve *books.Curve, at int64) {
	daily, drawdown := l.LossLocksEnd(curve, at)
	if daily > 0 {
		l.add(books.DailyLossLock, "", daily, "%.2f%% of equity was lost today", curve.DayLossPct())
	}
	if drawdown > 0 {
		l.add(books.DrawdownLock, "", drawdown, "equity is %.2f%% below its peak", curve.DrawdownPct())
	}
}
