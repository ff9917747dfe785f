package tune

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/lists"
)

// scored is a search of one parameter, n, whose values count from 1 and have the given scores.
func scored(scores ...float64) *Report {
	r := &Report{Objective: Sharpe, grid: grid{{name: "n"}}}
	for i, score := range scores {
		r.grid[0].values = append(r.grid[0].values, float64(i+1))
		r.trials = append(r.trials, trial{setting: setting{int32(i)}, score: score, ranked: true})
	}
	slices.SortFunc(r.trials, compareTrials)
	return r
}

func TestScoresThatAreAlikeMakeNoDifference(t *testing.T) {
	for _, scores := range [][]float64{{0.624, 0.615, 0.62, 0.621, 0.622, 0.618, 0.617}, {0, 0, 0},
		{-290, -300, -295}} {
		r := scored(scores...)
		assert.Contains(t, shapeOf(r.grid, r.trials).sentence(), "It makes no difference", scores)
		assert.Empty(t, tellingEdges(r.grid, r.trials), scores)
	}
	r := scored(1.01, 0.99, 1, 1, 1, 1, 0.2)
	assert.Equal(t, plateau, shapeOf(r.grid, r.trials).Kind, "a lead of a hundredth is none to lose")
	assert.Equal(t, []string{"n"}, tellingEdges(r.grid, r.trials))
}

func TestAMapFramesTheWinnersOwnValueAndPaintsLossesAsLosses(t *testing.T) {
	for _, count := range []int{39, 500} {
		for best := range count {
			scores := slices.Repeat([]float64{-2}, count)
			scores[best] = -0.5
			table := scored(scores...).heatMaps()[0].Table
			require.Equal(t, []string{strconv.Itoa(best + 1), "-0.50"}, table.Rows[table.Marked[0]])
			require.Negative(t, slices.Max(lists.Map(table.Shades, func(row []float64) float64 { return row[1] })))
			require.LessOrEqual(t, len(table.Rows), mapRowsMax)
		}
	}
	assert.Equal(t, []string{"1 to 2", "3", "4 to 5", "6 to 7", "8 to 9"},
		scored(0, 0, 1, 0, 0, 0, 0, 0, 0).side(0, mapColumnsMax).labels)
}

func TestAReportOpensWithTheWinnerAndCountsTradesOneWay(t *testing.T) {
	const text = "params:\n  n: {value: 10, min: 10, max: 30, step: 10}\nweight: \"close > sma(close, n) ? " +
		"(close > open ? 1 : 0.5) : 0\""
	r := runSearch(t, newPlan(t, text, walk(1, 900, cycle(60))), usual())
	require.Greater(t, r.InSample.Swaps, 3*r.InSample.Trades)
	assert.Equal(t, []int{r.InSample.Trades, r.InSample.Swaps}, []int{r.Top[0].Trades, r.Top[0].Swaps})
	assert.InDelta(t, r.OutOfSample.BesideHolding.Strategy.MaxDrawdownPct, r.OutOfSample.DeepestFall.DepthPct, 1e-9)
	for _, fold := range r.Folds {
		least, _ := r.OutOfSample.WorstTrade.Profit.Float64()
		own, _ := fold.WorstTrade.Profit.Float64()
		assert.LessOrEqual(t, least, own)
	}
	var terminal, page strings.Builder
	r.Write(&terminal)
	require.NoError(t, r.WriteHTML(&page))
	for _, form := range []string{terminal.String(), page.String()} {
		before, _, _ := strings.Cut(form, "Out of sample")
		assert.Contains(t, before, r.grid.describe(r.Best)+".")
		assert.Regexp(t, `(?s)Deepest fall.*Worst month.*Worst trade`, form)
		assert.NotContains(t, form, "round trip")
	}
}
