package backtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/trade"
)

func TestSwapsAreChargedTheirCostsAndBothDeviations(t *testing.T) {
	plan := newPlan(script(map[int]trade.Action{100: trade.Buy, 105: trade.Sell}), flat(400, 2000))
	plan.Costs = Costs{FeePct: 0.3}
	plan.Deviations = Deviations{Network: "ethereum", BaseBps: 25, TokenBps: []int{50}}
	stake := plan.Settings.Stake.Float()
	buy := stake*1.0025 - stake*0.997*0.995
	sale := stake*0.997*1.005 - stake*0.997*0.997*0.9975

	use := play(t, plan).LossBudget
	assert.InDelta(t, 100*(buy+sale)/(0.05*plan.Wallet.Float()), use.MostUsedPct, 1e-4)
	assert.Zero(t, use.RanOutPct)
}

func TestASuddenlyBusyAgentRunsOutAndIsWarned(t *testing.T) {
	actions := map[int]trade.Action{}
	for i := 900; i < 1400; i += 4 {
		actions[i], actions[i+2] = trade.Buy, trade.Sell
	}
	plan := newPlan(script(actions), flat(1500, 2000))
	plan.Deviations = Deviations{Network: "ethereum", BaseBps: 25, TokenBps: []int{100}}
	plan.Wallet = plan.Settings.Stake.MulBpsUp(50_000)

	report := play(t, plan)
	require.Greater(t, report.LossBudget.MostUsedPct, 100.0)
	assert.Greater(t, report.LossBudget.RanOutPct, 5.0)
	assert.Contains(t, report.Warnings[len(report.Warnings)-1], "run out of their loss budget")
	assert.Contains(t, report.LossBudget.summary(), "of them would have run out")
}
