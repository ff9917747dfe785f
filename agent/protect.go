package agent

import (
	"errors"
	"fmt"
	"time"

	"zqagent/internal/books"
	"zqagent/trade"
)

const (
	// revertsMax swaps that revert in a row stop buys for revertPause.
	revertsMax  = 3
	revertPause = time.Hour
	// guardWindow is how far back StoplossGuard and LowProfitPairs look.
	guardWindow = 24 * time.Hour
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
}

// minute drops the seconds by which a block trails its candle, so that a span of
// whole candles comes out the same on a chain as in a backtest.
func minute(unix int64) int64 { return unix - unix%60 }

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// protect sets the locks that newly confirmed round trips and reverts call for.
// They are committed with what caused them, so a lifted lock stays lifted.
func (a *Agent) protect(look *trade.Look) error {
	performance := &a.books.State().Performance
	var err error
	if performance.RevertStreak >= revertsMax {
		err = a.lock(look, books.RevertLock, "", look.Time+seconds(revertPause), "%d swaps in a row reverted", performance.RevertStreak)
	}
	fresh := min(performance.Trades-a.tradesSeen, len(performance.Recent))
	a.tradesSeen = performance.Trades
	for i := len(performance.Recent) - fresh; i < len(performance.Recent); i++ {
		err = errors.Join(err, a.cooldown(look, &performance.Recent[i]), a.guard(look, performance.Recent[:i+1]))
	}
	if fresh > 0 {
		err = errors.Join(err, a.limitLosses(look, &performance.Curve, performance.Recent[len(performance.Recent)-1].ClosedAt))
	}
	return err
}

func (a *Agent) lock(look *trade.Look, name, symbol string, until int64, format string, args ...any) error {
	if until <= look.Time {
		return nil
	}
	return a.books.Apply(&books.Locked{Lock: books.Lock{
		Name: name, Symbol: symbol, Reason: fmt.Sprintf(format, args...), Since: look.Time, Until: until,
	}})
}

func (a *Agent) cooldown(look *trade.Look, trip *trade.RoundTrip) error {
	if a.Protections.CooldownCandles == 0 {
		return nil
	}
	nextDecision := trip.ClosedAt - trip.ClosedAt%a.period
	if mark := a.books.State().Marks[trip.Symbol]; mark != nil {
		nextDecision = max(nextDecision, mark.Candle+2*a.period)
	}
	return a.lock(look, "CooldownPeriod", trip.Symbol, nextDecision+int64(a.Protections.CooldownCandles)*a.period, "%s was just sold", trip.Symbol)
}

// guard looks at the day that ends with the last of some round trips.
func (a *Agent) guard(look *trade.Look, trips []trade.RoundTrip) error {
	p, last := &a.Protections, &trips[len(trips)-1]
	closed := minute(last.ClosedAt)
	stopped := func(trip *trade.RoundTrip) bool {
		return (trip.Reason == trade.StopLoss || trip.Reason == trade.TrailingStop) && trip.Profit.Sign() < 0
	}
	stops, own, returns := 0, 0, 0.0
	for i := len(trips) - 1; i >= 0 && closed-minute(trips[i].ClosedAt) < seconds(guardWindow); i-- {
		if stopped(&trips[i]) {
			stops++
		}
		if trips[i].Symbol == last.Symbol {
			own, returns = own+1, returns+trips[i].Return()
		}
	}
	var err error
	if p.StoplossGuardTrades > 0 && stopped(last) && stops >= p.StoplossGuardTrades {
		err = a.lock(look, "StoplossGuard", "", closed+seconds(p.StoplossGuardLock), "%d stop-losses within a day", stops)
	}
	if p.LowProfitTrades > 0 && own >= p.LowProfitTrades && returns < 0 {
		err = errors.Join(err, a.lock(look, "LowProfitPairs", last.Symbol, closed+seconds(p.LowProfitLock),
			"%d trades of %s within a day made %.2f%% together", own, last.Symbol, 100*returns))
	}
	return err
}

func (a *Agent) limitLosses(look *trade.Look, curve *books.Curve, closedAt int64) (err error) {
	p := &a.Protections
	if loss := curve.DayLossPct(); p.DailyLossPct > 0 && loss >= p.DailyLossPct {
		err = a.lock(look, "DailyLoss", "", curve.DayEnd(), "%.2f%% of equity was lost today", loss)
	}
	if drawdown := curve.DrawdownPct(); p.MaxDrawdownPct > 0 && drawdown >= p.MaxDrawdownPct {
		err = errors.Join(err, a.lock(look, books.DrawdownLock, "", minute(closedAt)+seconds(p.MaxDrawdownLock),
			"equity is %.2f%% below its peak", drawdown))
	}
	return err
}
