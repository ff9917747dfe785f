package agent_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/agent"
	"zqagent/decision/learning"
	"zqagent/trade"
)

func learns(s *agent.Settings) { s.Learning = true }

func TestEachCandleIsFollowedOnPaperOnceThroughRestartsAndPauses(t *testing.T) {
	const rule = "enter: close > close[1]\nexit: held >= 2"
	scores := func(restarts bool) *learning.Scores {
		d := newStrategyDesk(t, rule, learns)
		for i := range 30 {
			price := 2000 + 20*math.Sin(float64(i))
			switch {
			case restarts && i%7 == 5:
				d.pass(price)
			case restarts && i%7 == 2:
				d.follow(rule, learns)
				d.tick(d.price)
				d.close(price)
			default:
				d.close(price)
			}
		}
		return d.state().Patterns.Tokens["WETH"]
	}
	steady, restarted := scores(false), scores(true)
	require.Greater(t, steady.Record.Trades(), 4)
	require.Equal(t, steady.Record.Trades(), restarted.Record.Trades())
	require.InDelta(t, steady.Record.Gain(), restarted.Record.Gain(), 1e-9)
}

func TestACandleThatClosesOnADisputedPriceTeachesNothing(t *testing.T) {
	d := newStrategyDesk(t, "enter: true\nexit: held >= 50", learns)
	d.close(2000)
	d.close(2010)
	before := d.state().Patterns.Tokens["WETH"].Clone()
	d.pool = 2010
	d.pass(3000)
	d.tick(3000)
	require.Equal(t, before, d.state().Patterns.Tokens["WETH"])
}

func TestAHistoryThatCannotBeHadDelaysNoStop(t *testing.T) {
	const rule = "enter: true\nstop: close * 0.9"
	d := newStrategyDesk(t, rule)
	d.close(2000)
	d.candleErr = errors.New("the exchange is down")
	d.follow(rule, learns)
	d.tick(1700)
	require.Nil(t, d.position())
	require.Equal(t, trade.StopLoss, d.state().Performance.Recent[0].Reason)
}
