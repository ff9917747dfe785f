package rpc

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"zqagent/trade"
)

func TestAKeyIsSizedForASpikeAndForWhatItGuards(t *testing.T) {
	base, ethereum := trade.Ether.Int(30e9), trade.Ether.Int(750e9)
	assert.Equal(t, "0.0225", SpikeReserve(base, 50, 10).Decimal())
	assert.Equal(t, "0.5625", SpikeReserve(ethereum, 50, 10).Decimal())
	assert.Equal(t, "0.005", SpikeReserve(ethereum, 0.05, 10).Decimal(), "a tenth of a small vault")
}

func TestGasIsBoundedByWhatIsAtStake(t *testing.T) {
	inGwei := func(price trade.Amount) float64 { return price.Float() * 1e9 }
	high, low := trade.Ether.Int(500e9), trade.Ether.Int(1e8)
	stake := Stake{ValueUSD: 1000, GweiUSD: 0.5}
	assert.InDelta(t, 20, inGwei(stake.Tip(high, low)), 1e-6, "a hundredth of its value")
	assert.Equal(t, low, stake.Tip(low, low))
	assert.InDelta(t, 40, inGwei(stake.SaleCeiling(high, trade.TakeProfit, 2)), 1e-6)
	assert.InDelta(t, 200, inGwei(stake.SaleCeiling(high, trade.StopLoss, 2)), 1e-6, "a stop may burn more")
	assert.InDelta(t, 4, inGwei(Stake{1, 0.5}.SaleCeiling(high, trade.TakeProfit, 2)), 1e-6, "a small position is not stuck")
	assert.Equal(t, high, stake.SaleCeiling(high, trade.TakeProfit, 0))
	assert.Equal(t, high, Stake{}.SaleCeiling(high, trade.StopLoss, 2), "an unknown value blocks no exit")
}
