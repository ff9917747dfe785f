package agent_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/agent"
	"zqagent/agent/risk"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

func protected(p risk.Protections) func(*agent.Settings) {
	return func(s *agent.Settings) { s.Protections = p }
}

// lockedFor counts the candles whose buy a lock blocks.
func lockedFor(d *desk) (candles int) {
	for ; d.buy() == "lock"; candles++ {
		require.Less(d.t, candles, 1000)
	}
	return candles
}

func TestCooldownSkipsOneDecisionAfterAnySale(t *testing.T) {
	d := newDesk(t, protected(risk.Protections{CooldownCandles: 1}))
	d.lose(4)
	require.Equal(t, 1, lockedFor(d))
	require.Empty(t, d.candle(trade.Sell, 100))
	require.Equal(t, 1, lockedFor(d), "a model that flips every candle is slowed too")
}

func TestStoplossGuardCountsADayAndSurvivesARestart(t *testing.T) {
	guard := protected(risk.Protections{StoplossGuardTrades: 3, StoplossGuardLock: 12 * time.Hour})
	d := newDesk(t, guard)
	d.lose(4)
	d.now += 22 * hour
	d.lose(4)
	d.lose(4) // exactly a day after the first
	require.Empty(t, d.state().Locks)
	d.lose(4)
	d.start(guard)
	require.Equal(t, "lock", d.buy())
	require.Contains(t, d.decisions[0].Detail, "StoplossGuard until 2024-10-05 14:01 UTC: 3 stop-losses within a day")
	require.Equal(t, 11, lockedFor(d))
}

func TestUnlockLiftsALockForGood(t *testing.T) {
	guard := protected(risk.Protections{StoplossGuardTrades: 1, StoplossGuardLock: 12 * time.Hour})
	d := newDesk(t, guard)
	d.lose(4)
	require.NoError(t, d.store.Request(context.Background(), books.Command{Name: books.CommandUnlock}))
	d.start(guard)
	d.tick(d.price)
	d.start(guard)
	require.Empty(t, d.buy())
}

func TestDailyLossLocksUntilMidnight(t *testing.T) {
	d := newDesk(t, protected(risk.Protections{DailyLossPct: 5}))
	d.lose(49) // 4.9% of 1,000
	require.Empty(t, d.state().Locks)
	d.lose(3.1)
	require.Equal(t, 21, lockedFor(d))
	d.tick(d.price * 0.96)
	require.Empty(t, d.buy(), "a new day starts a new count")
}

func TestMaxDrawdownMeasuresFromThePeakAndThenAfresh(t *testing.T) {
	d := newDesk(t, protected(risk.Protections{MaxDrawdownPct: 15, MaxDrawdownLock: 48 * time.Hour}))
	d.buy()
	d.tick(d.price * 2) // 1,100
	d.lose(80)
	d.lose(84) // 936, which is 14.9% down
	require.Empty(t, d.state().Locks)
	d.lose(3.1)
	require.Equal(t, 48, lockedFor(d))
	d.tick(d.price * 0.96)
	require.Empty(t, d.buy())
}

func TestLowProfitPairsLocksOnlyALosingToken(t *testing.T) {
	d := newDesk(t, protected(risk.Protections{LowProfitTrades: 2, LowProfitLock: 6 * time.Hour}))
	d.buy()
	d.tick(d.price * 1.05)
	d.lose(4)
	require.Empty(t, d.state().Locks)
	d.lose(4)
	require.NotNil(t, d.state().Lock("WETH", d.now))
	require.Nil(t, d.state().Lock("WBTC", d.now))
	require.Equal(t, 6, lockedFor(d))
}

func TestThreeRevertsInARowStopBuysForAnHour(t *testing.T) {
	d := newDesk(t, nil)
	d.tick(2000)
	for range 3 {
		require.Empty(t, d.state().Locks)
		require.NoError(t, d.books.Apply(&books.Burnt{Reverted: true}))
		require.NoError(t, d.books.Apply(&books.Confirmed{Entries: 1}))
		d.tick(2000)
	}
	require.Equal(t, 1, lockedFor(d))
}

func TestAGainSmallerThanItsCostsIsALoss(t *testing.T) {
	d := newDesk(t, func(s *agent.Settings) { s.Stake = usdc.MustParse("50") })
	d.fee, d.gas = 0.003, "1"
	d.buy()
	d.price *= 1.004
	d.candle(trade.Sell, 100)
	require.Zero(t, d.state().Performance.Wins)
	require.InDelta(t, 50*1.004*0.997*0.997-50-2, d.state().Performance.Profit.Float(), 1e-5)
}

// BenchmarkMemoryOverAMillionCycles reports the heap after 100,000 cycles and
// after a million, with a decision every 60 and a round trip in each 6,000.
// Only the record of trades, which this store keeps in memory, may grow.
func BenchmarkMemoryOverAMillionCycles(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for b.Loop() {
		d := newDesk(b, func(s *agent.Settings) { s.Learning = true })
		for cycle := 1; cycle <= 1_000_000; cycle++ {
			d.answer.Action, d.answer.Confidence = map[bool]trade.Action{true: trade.Buy}[cycle%6000 < 60], 100
			if d.tick(2000 + float64(cycle%1500)/100); cycle == 100_000 {
				b.ReportMetric(heap(), "MB-at-100k")
			}
		}
		b.ReportMetric(heap(), "MB-at-1M")
		b.ReportMetric(float64(d.state().Performance.Fills), "fills")
	}
}
