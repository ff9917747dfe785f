package learning

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/market"
)

func TestScoresFollowTheirFormula(t *testing.T) {
	type outcome struct {
		setup market.Setup
		r     float64
	}
	var scores Scores
	var outcomes []outcome
	for i := range 300 {
		o := outcome{market.Setup(i * 7 % market.Setups), 0.03 * math.Sin(float64(i*i))}
		scores.Add(o.setup, o.r, RealTrade)
		outcomes = append(outcomes, o)
	}
	for setup := range market.Setup(market.Setups) {
		var sum, squares float64
		for i, o := range outcomes {
			w := math.Pow(0.1, float64(setup.Distance(o.setup))) * math.Pow(0.5, float64(len(outcomes)-1-i)/200)
			sum, squares = sum+w*o.r, squares+w*w*o.r*o.r
		}
		require.InDelta(t, sum/math.Sqrt(squares), scores.Setups[setup].Score(), 1e-9)
	}
}
