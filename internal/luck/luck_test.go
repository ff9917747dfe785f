package luck

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The expected figures are SciPy's and NumPy's (stats.skew, stats.kurtosis,
// stats.norm, and 100,000 resamples) for the same series.
func TestStatisticsAgreeWithSciPy(t *testing.T) {
	xs := make([]float64, 200)
	for i := range xs {
		xs[i] = math.Sin(float64(i)*1.7) + 0.9*math.Pow(math.Cos(float64(i)*0.31), 3) + 0.12
		if i%37 == 0 {
			xs[i] -= 2.5
		}
	}
	m := MomentsOf(xs)
	assert.InDeltaSlice(t, []float64{0.036806664588176, 0.953887003935832, 0.669712812880733, -0.232954425085814, 2.775775087260183},
		[]float64{m.mean, m.deviation, m.downside, m.skew, m.kurtosis}, 1e-12)
	for variants, want := range map[int]float64{1: 0.705992502568077, 2: 0.509752849126959, 50: 0.042382428246036} {
		v := Judge(Sample{Daily: xs, Trades: 100, Variants: variants})
		assert.InDelta(t, 0.705992502568077, v.Probabilistic, 1e-9)
		assert.InDelta(t, want, v.Deflated, 1e-9)
		assert.InDeltaSlice(t, []float64{-24.06, 38.74}, []float64{v.ProfitLow, v.ProfitHigh}, 2)
	}
}

func TestVerdictsAreRightAsOftenAsTheyClaim(t *testing.T) {
	findings := func(mean float64, variants, trades int) map[string]int {
		random, found := rand.New(rand.NewPCG(1, 2)), map[string]int{}
		for range 100 {
			daily := make([]float64, 100)
			for i := range daily {
				daily[i] = mean + random.NormFloat64()
			}
			found[Judge(Sample{Daily: daily, Trades: trades, Variants: variants}).Finding]++
		}
		return found
	}
	assert.GreaterOrEqual(t, findings(0, 1, SampleMin)[Luck], 88)
	assert.GreaterOrEqual(t, findings(0.4, 1, SampleMin)[Earned], 90)
	assert.GreaterOrEqual(t, findings(-0.4, 1, SampleMin)[Lost], 90)
	assert.LessOrEqual(t, findings(0.4, 1000, SampleMin)[Earned], 30, "the best of a thousand needs more")
	assert.Equal(t, 100, findings(0.4, 1, SampleMin-1)[TooLittle])
}

func TestReturnsCompoundInTheInterval(t *testing.T) {
	steady := Judge(Sample{Daily: slices.Repeat([]float64{0.01}, 100), Wallet: 1000, Trades: 100})
	assert.InDelta(t, 1000*(math.Pow(1.01, 100)-1), steady.ProfitLow, 1e-6)

	// Its mean return is far above 0, and it loses money.
	swings := Judge(Sample{Daily: slices.Repeat([]float64{0.9, -0.5}, 500), Wallet: 1000, Trades: 100})
	assert.Greater(t, swings.Probabilistic, 0.99)
	assert.Equal(t, Lost, swings.Finding)

	ruin := Judge(Sample{Daily: []float64{0.1, -1, 0}, Wallet: 1000})
	assert.InDelta(t, -1000, ruin.ProfitLow, 0.01)
}
