package trade

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func paceOf(worth float64, daily ...float64) LossPace {
	p := LossPace{Charged: []float64{0}, Worth: []float64{worth}}
	for _, charge := range daily {
		p.Charged, p.Worth = append(p.Charged, p.Charged[p.Days()]+charge), append(p.Worth, worth)
	}
	return p
}

func TestABudgetCoversTheBusiestStretchWithHeadroom(t *testing.T) {
	p := paceOf(1000, 0, 10, 20, 5, 0, 0)
	assert.InDelta(t, 0.0375, p.Needs(2), 1e-12)
	assert.Equal(t, 2, p.Covers(0.04, 30))
	assert.Equal(t, 6, p.Covers(0.05, 30))
	assert.Equal(t, 13, p.Covers(0.1, 30), "beyond its own days it goes by their mean")
	assert.Equal(t, 1, p.Covers(0.001, 30))
	assert.Equal(t, 30, paceOf(1000, 0, 0).Covers(0.05, 30))
	assert.Equal(t, 26, SteadyLossPace(0.0015).Covers(0.05, 90))
}

func TestCoversIsTheLongestSessionThatNeedsNoMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		daily := make([]float64, 1+random.IntN(40))
		for i := range daily {
			daily[i] = max(0, random.NormFloat64()*5)
		}
		p := paceOf(1000, daily...)
		days := p.Covers(0.05, 30)
		require.True(t, days == 1 || p.Needs(days) <= 0.05, daily)
		require.True(t, days == 30 || p.Needs(days+1) > 0.05, daily)
	}
}
