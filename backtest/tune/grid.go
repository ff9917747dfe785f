package tune

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"zqagent/decision/strategy"
	"zqagent/internal/lists"
)

// axis is a parameter that has a range.
type axis struct {
	name   string
	values []float64
}

// grid is every combination of the axes' values.
type grid []axis

// setting is one of those: an index into each axis's values.
type setting []int32

func gridOf(s *strategy.Strategy) (g grid) {
	for _, p := range s.Params {
		if p.Range != nil {
			g = append(g, axis{p.Name, p.Range.Values()})
		}
	}
	return g
}

// size is a float, since a few long axes make more settings than an integer holds.
func (g grid) size() float64 {
	size := 1.0
	for _, a := range g {
		size = min(size*float64(len(a.values)), 1e300)
	}
	return size
}

// choose returns the whole grid if it has at most so many settings, and otherwise that
// many distinct ones, drawn evenly. They are in order, so neighbours share indicators.
func (g grid) choose(most int, random *rand.Rand) []setting {
	var chosen []setting
	if size := g.size(); size <= 2*float64(most) {
		numbers := random.Perm(int(size))
		chosen = lists.Map(numbers[:min(most, len(numbers))], g.numbered)
	} else {
		for seen := map[string]bool{}; len(chosen) < most; {
			s := lists.Map(g, func(a axis) int32 { return random.Int32N(int32(len(a.values))) })
			if key := fmt.Sprint(s); !seen[key] {
				seen[key], chosen = true, append(chosen, s)
			}
		}
	}
	slices.SortFunc(chosen, slices.Compare)
	return chosen
}

func (g grid) numbered(number int) setting {
	s := make(setting, len(g))
	for i, a := range g {
		s[i], number = int32(number%len(a.values)), number/len(a.values)
	}
	return s
}

// corners returns the settings with every value least or greatest, and those with one
// unlike the rest. Among them is the one that needs most history.
func (g grid) corners() []setting {
	least, greatest := make(setting, len(g)), lists.Map(g, func(a axis) int32 { return int32(len(a.values) - 1) })
	corners := []setting{least, greatest}
	for i := range g {
		low, high := slices.Clone(greatest), slices.Clone(least)
		low[i], high[i] = 0, greatest[i]
		corners = append(corners, low, high)
	}
	return corners
}

func (g grid) params(s setting) map[string]float64 {
	params := make(map[string]float64, len(g))
	for i, a := range g {
		params[a.name] = a.values[s[i]]
	}
	return params
}

// describe writes the searched parameters in the file's order, as in "fast 6, slow 72".
func (g grid) describe(params map[string]float64) string {
	return strings.Join(lists.Map(g, func(a axis) string { return a.name + " " + number(params[a.name]) }), ", ")
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }
