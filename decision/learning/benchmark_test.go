package learning

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"zqagent/market"
)

func TestScoresMeetTheLearningBenchmarkAndANaiveRuleDoesNot(t *testing.T) {
	measures := BenchmarkLearning()
	assert.Len(t, measures, 9)
	for _, m := range measures {
		assert.True(t, m.Met, "%+v", m)
	}
	for _, m := range measures[:4] {
		assert.Less(t, m.Naive, m.Threshold, m.Name)
	}
}

func TestBenchmarkDrawsWhatItClaims(t *testing.T) {
	const n = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	edges := drawEdges(random, plantedEdge)
	var mean, squares, within float64
	for range n {
		edge := edges[market.NewSetup(drawLevel(random, 0), drawLevel(random, 1), drawLevel(random, 2))]
		// 95% of Student's t with four degrees lies within 2.776, and its deviation is √2.
		if mean, squares = mean+edge/n, squares+edge*edge/n; math.Abs(drawNoise(random)) < 2.776/math.Sqrt2 {
			within++
		}
	}
	assert.InDelta(t, 0, mean, 1e-4)
	assert.InEpsilon(t, plantedEdge, math.Sqrt(squares), 0.02)
	assert.InDelta(t, 0.95, within/n, 0.003)
}
