package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// toldEarnedPct is how often at least one of 200 independent tries without an edge is found to have
// earned, when each is judged with the count of those before it.
func toldEarnedPct(runs, days int) float64 {
	random, daily, told := rand.New(rand.NewPCG(3, 3)), make([]float64, days), 0
	for range runs {
		for try := 1; try <= 200; try++ {
			for i := range daily {
				daily[i] = random.NormFloat64()
			}
			// The bootstrap is slow, and is spared where the other test fails by far.
			if m := MomentsOf(daily); m.sharpeAbove(m.luckiest(try)) > 0.9 &&
				JudgeLuck(Sample{Daily: daily, Swaps: SwapsMin, Variants: try}).Finding == Earned {
				told++
				break
			}
		}
	}
	return 100 * float64(told) / float64(runs)
}

func TestTwoHundredTriesInTurnAreSeldomToldEarned(t *testing.T) {
	assert.LessOrEqual(t, toldEarnedPct(1500, 90), 5.0)
}

func BenchmarkTriesInTurn(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(toldEarnedPct(10_000, SampleMin), "%-of-30-days")
		b.ReportMetric(toldEarnedPct(10_000, 90), "%-of-90-days")
		b.ReportMetric(toldEarnedPct(10_000, 365), "%-of-365-days")
	}
}
