package agent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/agent"
	"zqagent/trade"
)

const deadDollarFeed = "the USDC price feed reverts"

func TestAWeightFallsWithoutTheDollarsFeedAndDoesNotRise(t *testing.T) {
	d := newStrategyDesk(t, "weight: 'close == 2000 ? 0.5 : close == 2001 ? 0.2 : 0.9'")
	d.close(2000)
	d.stale = deadDollarFeed
	d.close(2001)
	require.Equal(t, "500", d.cash(), "this vault would refuse the sale")

	d.sellable = true
	d.tick(2001)
	require.Equal(t, "800.2", d.cash()[:5])
	require.Zero(t, d.close(2002), "the candle is kept for when a buy can be made")
}

func TestAStopTrailsAndDoubtsAWildRoundWithoutTheDollarsFeed(t *testing.T) {
	d := newDesk(t, func(s *agent.Settings) { s.Exits = trade.ExitRules{TrailingStopPct: 5} })
	require.Empty(t, d.buy())
	d.stale, d.sellable, d.pool = deadDollarFeed, true, 2000
	for _, wild := range []float64{400, 10_000} {
		d.tick(wild)
		require.Contains(t, d.state().Positions, "WETH")
		require.Equal(t, 2000.0, d.state().Positions["WETH"].Peak)
	}
	d.pool = 0
	d.tick(3000)
	d.tick(2800)
	require.Empty(t, d.state().Positions)
}

func TestALongIntervalDoesNotMissTheLastCycleOfAFirstVaultsSession(t *testing.T) {
	d := newDesk(t, func(s *agent.Settings) { s.Interval = 4 * time.Hour })
	require.Empty(t, d.buy())
	d.session = &trade.Session{Active: true, ExpiresAt: d.now + 6*hour, MaxSlippageBps: 300}
	d.tick(2000)
	require.NotEmpty(t, d.state().Positions)
	d.now += 4 * hour
	d.tick(2000)
	require.Empty(t, d.state().Positions)
}
