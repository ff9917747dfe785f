package tune

import (
	"fmt"
	"math"
	"slices"

	"zqagent/internal/plain"
	"zqagent/operator/report"
)

const (
	// A map has no more columns than a phone can show. The values of a longer axis are grouped.
	mapColumnsMax = 7
	mapRowsMax    = 50
	// pairedAxesMax is how many axes get a map for every pair. More get one with the next.
	pairedAxesMax = 4
)

// heatMaps shows the scores around the best setting.
func (r *Report) heatMaps() (sections []report.Section) {
	if len(r.grid) == 1 {
		return []report.Section{r.heatMap(0, -1)}
	}
	for a := range r.grid {
		for b := a + 1; b < len(r.grid) && (b == a+1 || len(r.grid) <= pairedAxesMax); b++ {
			if len(r.grid[a].values) >= len(r.grid[b].values) {
				sections = append(sections, r.heatMap(a, b))
			} else {
				sections = append(sections, r.heatMap(b, a))
			}
		}
	}
	return sections
}

// side is an axis along one side of a map.
type side struct {
	// axis is -1 for the single column of a map of one parameter.
	axis   int
	labels []string
	// cells has the cell of each of the axis's values.
	cells []int
}

// side labels each cell with all that it stands for. The best setting's value has a cell to itself.
func (r *Report) side(axis, cellsMax int) side {
	if axis < 0 {
		return side{axis: axis, labels: []string{r.Objective.title()}}
	}
	s, values, best := side{axis: axis}, r.grid[axis].values, int(r.trials[0].setting[axis])
	var groups [][]float64
	for size := 1; len(groups) == 0 || len(groups) > cellsMax; size++ {
		groups = slices.Concat(slices.Collect(slices.Chunk(values[:best], size)), [][]float64{values[best : best+1]},
			slices.Collect(slices.Chunk(values[best+1:], size)))
	}
	for cell, group := range groups {
		label := number(group[0])
		if len(group) > 1 {
			label += " to " + number(group[len(group)-1])
		}
		s.labels, s.cells = append(s.labels, label), append(s.cells, slices.Repeat([]int{cell}, len(group))...)
	}
	return s
}

func (s side) grouped() bool { return len(s.labels) < len(s.cells) }

func (s side) cell(t trial) int {
	if s.axis < 0 {
		return 0
	}
	return s.cells[t.setting[s.axis]]
}

func (r *Report) heatMap(rowAxis, columnAxis int) report.Section {
	rows, columns, best := r.side(rowAxis, mapRowsMax), r.side(columnAxis, mapColumnsMax), r.trials[0]
	table := &report.Table{
		Header: append([]string{""}, columns.labels...), Map: true,
		Marked: [2]int{rows.cell(best), 1 + columns.cell(best)},
	}
	for _, label := range rows.labels {
		table.Rows = append(table.Rows, append([]string{label}, make([]string, len(columns.labels))...))
		table.Shades = append(table.Shades, make([]float64, len(table.Header)))
	}
	// A whole grid can be cut through its best setting. A sample would leave that cut nearly empty.
	whole := !r.Sampled && !r.Interrupted
	shown := slices.DeleteFunc(slices.Clone(r.trials), func(t trial) bool {
		for i := range t.setting {
			if whole && i != rowAxis && i != columnAxis && t.setting[i] != best.setting[i] {
				return true
			}
		}
		return !t.ranked
	})
	largest := 0.0
	for _, t := range shown {
		if !math.IsInf(t.score, 0) {
			largest = max(largest, math.Abs(t.score))
		}
	}
	for _, t := range slices.Backward(shown) { // a cell keeps the best of its settings
		row, column := rows.cell(t), 1+columns.cell(t)
		table.Rows[row][column], table.Shades[row][column] = shortScore(t.score), shade(t.score, largest)
	}
	return report.Section{
		Title: "Heat map: " + r.mapTitle(rows, columns), Caption: r.mapCaption(rows, columns, whole), Table: table,
	}
}

// shade has the sign of a score, so that a loss never has the colour of a gain, and its size
// beside the largest, so that scores which are alike look alike.
func shade(score, largest float64) float64 {
	if math.Abs(score) < 0.005 { // it is shown as 0.00
		return 0
	}
	return min(max(score/largest, -1), 1)
}

func (r *Report) mapTitle(rows, columns side) string {
	if columns.axis < 0 {
		return r.grid[rows.axis].name
	}
	return fmt.Sprintf("%s down, %s across", r.grid[rows.axis].name, r.grid[columns.axis].name)
}

func (r *Report) mapCaption(rows, columns side, whole bool) string {
	text := r.Objective.title() + " in sample. Gains are blue and losses orange, the deeper the larger. The " +
		"best setting is framed."
	switch {
	case len(r.grid) <= 2:
	case whole:
		text += " The other parameters are as in that setting."
	default:
		text += " A cell has the best of its settings, whatever the other parameters."
	}
	if rows.grouped() || columns.grouped() {
		text += " Where values are grouped, a cell has the best of its group."
	}
	return text + " An empty cell was not tried, or made too few swaps."
}

// shortScore fits a narrow cell.
func shortScore(score float64) string {
	switch size := math.Abs(score); {
	case size >= 100:
		return scoreText(score, 0)
	case size >= 10:
		return scoreText(score, 1)
	}
	return scoreText(score, 2)
}

func scoreText(score float64, decimals int) string {
	switch {
	case math.IsInf(score, 1):
		return "∞"
	case math.IsInf(score, -1):
		return "-∞"
	}
	return plain.Fixed(score, decimals)
}
