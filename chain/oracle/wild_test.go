package oracle

import (
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/internal/lists"
	"zqagent/trade"
)

var usualTrust = trade.Trust{MaxPoolGapBps: 200, MaxDepegPct: 2}

func ticksOf(prices ...float64) (ticks []tick) {
	for i, price := range prices {
		ticks = append(ticks, tick{time: int64(i), dollars: price})
	}
	return ticks
}

func pricesOf(ticks []tick) []float64 {
	return lists.Map(ticks, func(t tick) float64 { return t.dollars })
}

func TestWildRoundsAreDroppedAndRealMovesKept(t *testing.T) {
	for name, c := range map[string]struct {
		rounds, kept []float64 // nil keeps all
		leaptAt      int64
	}{
		"80% down":            {rounds: []float64{200, 201, 40, 202}, kept: []float64{200, 201, 202}},
		"five times up":       {rounds: []float64{200, 201, 1000, 199}, kept: []float64{200, 201, 199}},
		"4% down":             {rounds: []float64{200, 201, 193, 201}, kept: []float64{200, 201, 201}},
		"three in a row":      {rounds: []float64{200, 40, 41, 40, 201}, kept: []float64{200, 201}},
		"twice":               {rounds: []float64{200, 40, 201, 900, 202}, kept: []float64{200, 201, 202}},
		"a crash that stays":  {rounds: []float64{200, 201, 150, 149, 151, 150}},
		"a crash that heals":  {rounds: []float64{200, 201, 170, 177, 184, 192, 200}},
		"a restless market":   {rounds: []float64{200, 203, 200, 194, 200, 207, 200}},
		"a leap still to see": {rounds: []float64{200, 201, 40}, leaptAt: 2},
	} {
		kept, leaptAt := withoutWild(ticksOf(c.rounds...), usualTrust)
		if c.kept == nil {
			c.kept = c.rounds
		}
		require.Equal(t, c.kept, pricesOf(kept), name)
		require.Equal(t, c.leaptAt, leaptAt, name)
	}
}

func TestALostPegIsNoRally(t *testing.T) {
	base := ticksOf(1, 0.99, 0.95, 0.88, 1.001)
	atPeg(base, usualTrust)
	require.Equal(t, []float64{1, 0.99, 1, 1, 1.001}, pricesOf(base))
}
