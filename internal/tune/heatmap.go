package tune

import (
	"fmt"
	"math"
	"slices"

	"zqagent/internal/page"
	"zqagent/internal/plain"
)

const (
	// A map has no more columns than a phone can show. Longer axes are grouped.
	mapColumnsMax = 10
	mapRowsMax    = 25
	// pairedAxesMax is how many axes get a map for every pair. More get one with the next.
	pairedAxesMax = 4
)

// heatMaps shows the scores around the best setting.
func (r *Report) heatMaps() (sections []page.Section) {
	if len(r.grid) == 1 {
		return []page.Section{r.heatMap(0, -1)}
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
	// group is how many values share a cell.
	group int
}

func (r *Report) side(axis, cellsMax int) side {
	if axis < 0 {
		return side{axis, []string{r.Objective.title()}, 1}
	}
	values := r.grid[axis].values
	s := side{axis: axis, group: (len(values) + cellsMax - 1) / cellsMax}
	for group := range slices.Chunk(values, s.group) {
		s.labels = append(s.labels, plain.Number(group[0]))
	}
	return s
}

func (s side) cell(t trial) int {
	if s.axis < 0 {
		return 0
	}
	return int(t.setting[s.axis]) / s.group
}

func (r *Report) heatMap(rowAxis, columnAxis int) page.Section {
	rows, columns, best := r.side(rowAxis, mapRowsMax), r.side(columnAxis, mapColumnsMax), r.trials[0]
	table := &page.Table{Header: append([]string{""}, columns.labels...), Map: true, Marked: [2]int{rows.cell(best), 1 + columns.cell(best)}}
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
	low, high := shown[len(shown)-1].score, best.score
	for _, t := range slices.Backward(shown) { // a cell keeps the best of its settings
		row, column := rows.cell(t), 1+columns.cell(t)
		table.Rows[row][column], table.Shades[row][column] = shortScore(t.score), shade(t.score, low, high)
	}
	return page.Section{Title: "Heat map: " + r.mapTitle(rows, columns), Caption: r.mapCaption(rows, columns, whole), Table: table}
}

// shade runs from -1 for the lowest score to 1 for the highest.
func shade(score, low, high float64) float64 {
	if score == high {
		return 1
	}
	if position := (score - low) / (high - low); !math.IsNaN(position) {
		return 2*position - 1
	}
	return -1
}

func (r *Report) mapTitle(rows, columns side) string {
	if columns.axis < 0 {
		return r.grid[rows.axis].name
	}
	return fmt.Sprintf("%s down, %s across", r.grid[rows.axis].name, r.grid[columns.axis].name)
}

func (r *Report) mapCaption(rows, columns side, whole bool) string {
	text := r.Objective.title() + " in sample, from orange for the lowest here to blue for the highest. The best setting is framed."
	switch {
	case len(r.grid) <= 2:
	case whole:
		text += " The other parameters are as in that setting."
	default:
		text += " A cell has the best of its settings, whatever the other parameters."
	}
	if rows.group > 1 || columns.group > 1 {
		text += " Where values are grouped, a label is the first of its group and a cell the best."
	}
	return text + " An empty cell was not tried, or made too few trades."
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
