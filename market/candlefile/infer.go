package candlefile

import (
	"math"
	"slices"
)

// numeric lists the columns of numbers that follow the time.
func (l *layout) numeric() []int {
	var found []int
	for i := max(l.at[roleTime], l.at[roleDate]) + 1; i < l.width; i++ {
		if l.mostly(i, isNumber) {
			found = append(found, i)
		}
	}
	return found
}

// observation is a sample row's time and numbers, as far as they can be read.
type observation struct {
	time   int64
	values []float64
}

func (l *layout) observe(columns []int) []observation {
	var seen []observation
	mark := l.mark
	if mark == unknown {
		mark = point // the order of the values is all that matters here
	}
	for _, r := range l.rows {
		seconds, _ := peekTime(l.timeText(r), l.serial)
		o := observation{time: seconds}
		for _, column := range columns {
			if value, ok := parseNumber(r.cell(column), mark); ok {
				o.values = append(o.values, value)
			}
		}
		if len(o.values) == len(columns) {
			seen = append(seen, o)
		}
	}
	return seen
}

// inferPrices finds four neighbouring columns that behave as a candle's prices:
// the high is never beneath the others nor the low above, and each open lies
// near the close before it.
func (l *layout) inferPrices() (bool, error) {
	numeric := l.numeric()
	for start := 0; start+4 <= len(numeric); start++ {
		four := numeric[start : start+4]
		seen := l.observe(four)
		high, low := extreme(seen, []int{1, 2, 0, 3}, -1, slices.Max), -1
		if high >= 0 {
			low = extreme(seen, []int{2, 3, 1, 0}, high, slices.Min)
		}
		if low < 0 || !sameMagnitude(seen, high, low) {
			continue
		}
		ends := slices.DeleteFunc([]int{0, 1, 2, 3}, func(i int) bool { return i == high || i == low })
		opening, closing := ends[0], ends[1]
		forward, backward := jumps(seen, opening, closing), jumps(seen, closing, opening)
		usual := high == 1 && low == 2
		switch {
		case 2*backward < forward:
			opening, closing = closing, opening
		case 2*forward < backward, usual && forward <= backward:
		default:
			return false, ambiguous("either of %s and %s could be the open; "+
				"say what each column holds with --columns", l.name(four[opening]), l.name(four[closing]))
		}
		found := []int{four[opening], four[high], four[low], four[closing]}
		agrees := func(named, found int) bool { return named < 0 || named == found }
		if !slices.EqualFunc(l.at[roleOpen:roleClose+1], found, agrees) {
			continue // such as a close beside its bands
		}
		copy(l.at[roleOpen:], found)
		l.notes.add("by their values, the open, high, low and close are columns %d, %d, %d and %d",
			four[opening]+1, four[high]+1, four[low]+1, four[closing]+1)
		l.inferVolume(numeric[start+4:])
		return true, nil
	}
	return false, nil
}

// extreme returns the column that most often holds its row's extreme, if that
// is nearly always: a few broken rows should be reported, not change the layout.
func extreme(seen []observation, preference []int, taken int, of func([]float64) float64) int {
	best, most := -1, 0
	for _, column := range preference {
		hits := 0
		for _, o := range seen {
			if o.values[column] == of(o.values) {
				hits++
			}
		}
		if column != taken && hits > most {
			best, most = column, hits
		}
	}
	if most*10 < len(seen)*9 {
		return -1
	}
	return best
}

// sameMagnitude reports whether highs and lows are mostly of one magnitude, as a
// volume or a count beside three prices would not be.
func sameMagnitude(seen []observation, high, low int) bool {
	near := 0
	for _, o := range seen {
		if o.values[high] < 2*o.values[low] {
			near++
		}
	}
	return near*3 >= len(seen)*2
}

// jumps sums how far each supposed open lies from the close before it.
func jumps(seen []observation, opening, closing int) (sum float64) {
	steps := make([]int64, 0, len(seen))
	for i := 1; i < len(seen); i++ {
		steps = append(steps, seen[i].time-seen[i-1].time)
	}
	slices.Sort(steps)
	// The middle step gives the direction even where a few dates are read in the wrong order.
	descending := len(steps) > 0 && steps[len(steps)/2] < 0
	for i := 1; i < len(seen); i++ {
		before, after := seen[i-1], seen[i]
		if descending {
			before, after = after, before
		}
		sum += math.Abs(after.values[opening] - before.values[closing])
	}
	return sum
}

// inferVolume takes the first column after the prices that is not one more
// price, such as an average.
func (l *layout) inferVolume(candidates []int) {
	for _, column := range candidates {
		if l.at[roleVolume] >= 0 {
			return
		}
		if !l.withinRange(column) {
			l.at[roleVolume] = column
			l.notes.add("the volume is taken to be %s", l.name(column))
		}
	}
}

// withinRange reports whether a column keeps between the low and the high.
func (l *layout) withinRange(column int) bool {
	return !slices.ContainsFunc(l.observe([]int{column, l.at[roleLow], l.at[roleHigh]}), func(o observation) bool {
		return o.values[0] != 0 && (o.values[0] < 0.99*o.values[1] || o.values[0] > 1.01*o.values[2])
	})
}
