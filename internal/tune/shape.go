package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

// shapeTrialsMin is the fewest ranked settings that have a shape.
const shapeTrialsMin = 5

// What the scores around the best setting look like.
const (
	plateau = "plateau"
	spike   = "spike"
)

// Shape says whether the best setting's neighbours do nearly as well.
type Shape struct {
	// Kind is plateau if they keep at least half of its lead over the median setting, and otherwise spike.
	Kind string `json:"kind"`
	// Neighbours counts the nearest settings tried. Their score and that of all settings are medians.
	Neighbours      int     `json:"neighbours"`
	BestScore       float64 `json:"best_score"`
	NeighboursScore float64 `json:"neighbours_score"`
	MedianScore     float64 `json:"median_score"`
}

// shapeOf takes trials with the best first. It returns nil where too few are ranked, or a score is infinite.
func shapeOf(g grid, trials []trial) *Shape {
	if len(trials) < shapeTrialsMin || !trials[shapeTrialsMin-1].ranked || slices.ContainsFunc(trials, func(t trial) bool { return math.IsInf(t.score, 0) }) {
		return nil
	}
	best := trials[0]
	steps := func(t trial) (sum int32) {
		for i, index := range t.setting {
			sum += max(index-best.setting[i], best.setting[i]-index)
		}
		return sum
	}
	// In a whole grid they are those one step away. A sample has as many, further off.
	count := 0
	for i, a := range g {
		count += min(1, int(best.setting[i])) + min(1, len(a.values)-1-int(best.setting[i]))
	}
	others := slices.SortedFunc(slices.Values(trials[1:]), func(a, b trial) int {
		return cmp.Or(cmp.Compare(steps(a), steps(b)), slices.Compare(a.setting, b.setting))
	})
	nearest := others[:min(count, len(others))]
	s := &Shape{Kind: spike, Neighbours: len(nearest), BestScore: best.score, NeighboursScore: medianScore(nearest), MedianScore: medianScore(trials)}
	if s.NeighboursScore >= (s.BestScore+s.MedianScore)/2 {
		s.Kind = plateau
	}
	return s
}

func medianScore(trials []trial) float64 {
	scores := slices.Sorted(slices.Values(lists.Map(trials, func(t trial) float64 { return t.score })))
	return (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
}

func (s *Shape) sentence() string {
	meaning := "A small change in the settings keeps most of its lead."
	if s.Kind == spike {
		meaning = "A small change in the settings loses most of its lead, which is what luck looks like."
	}
	return fmt.Sprintf("The best setting lies on a %s: it scores %s, its %d nearest neighbours %s, and the median setting %s. %s",
		s.Kind, plain.Fixed(s.BestScore, 2), s.Neighbours, plain.Fixed(s.NeighboursScore, 2), plain.Fixed(s.MedianScore, 2), meaning)
}
