package agent_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/agent"
	"zqagent/agent/paper"
	"zqagent/market"
	"zqagent/trade"
)

// minutes is a market that stood at 2000, but for one minute at its peak.
type minutes struct {
	peakAt int64
	peak   float64
}

func (m minutes) Candles(_ context.Context, _ trade.Token, after, until int64) (candles []market.Candle, _ error) {
	for at := after - after%60 + 60; at+60 <= until; at += 60 {
		c := flat(at, 2000)
		if at == m.peakAt {
			c.High = m.peak
		}
		candles = append(candles, c)
	}
	return candles, nil
}

// restartLive starts the agent anew, with its fetches beside the cycle.
func (d *desk) restartLive(minutes market.CandleSource) {
	settings := d.agent.Settings
	d.start(func(s *agent.Settings) { *s = settings })
	d.agent = agent.New(settings, agent.Parts{
		Books: d.books, Venue: paper.New(d, d.books, usdc.MustParse("1000")), Candles: d, Minutes: minutes, Provider: d,
		Now: func() time.Time { return time.Unix(d.now, 0) },
	})
}

func trailingDesk(t *testing.T) *desk {
	d := newDesk(t, func(s *agent.Settings) { s.Exits = trade.ExitRules{TrailingStopPct: 5} })
	require.Empty(t, d.buy())
	d.answer.Action = trade.Hold
	t.Cleanup(func() { require.NoError(t, d.agent.Close(context.Background())) })
	return d
}

func TestAPeakThatCameWhileTheAgentWasDownOutlivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := trailingDesk(t)
		peakAt := d.now + hour
		d.candleAt = func(opens int64) market.Candle {
			c := flat(opens, 2000)
			if opens == peakAt {
				c.High = 2200
			}
			return c
		}
		d.now += 3 * hour
		d.restartLive(nil)
		d.cycle() // it ends before its candles have come
		d.restartLive(nil)
		d.cycle()
		require.Len(t, d.state().Positions, 1)
		synctest.Wait()
		d.cycle()
		require.Empty(t, d.state().Positions, "2000 is over 5% below that peak")
	})
}

func TestAMissedPeakInTheUnfinishedCandleDoesNotWaitForItsClose(t *testing.T) {
	for peak, open := range map[float64]int{2200: 0, 2100: 1} {
		synctest.Test(t, func(t *testing.T) {
			d := trailingDesk(t)
			d.now += 30 * 60
			d.restartLive(minutes{d.now - 10*60, peak})
			d.cycle()
			synctest.Wait()
			d.cycle()
			require.Len(t, d.state().Positions, open)
			for _, p := range d.state().Positions {
				require.Equal(t, peak, p.Peak)
				require.Zero(t, p.Unwatched)
			}
		})
	}
}
