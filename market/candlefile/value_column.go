package candlefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// valueName is what a series calls the column that candles call the close.
const valueName = "value"

var (
	// seriesWords head a column that tells several series apart, as a symbol does.
	seriesWords = []string{"metric", "series", "indicator", "contract", "contracts", "token", "exchange"}
	// labelWords end the header of a column that describes a value, and is none.
	labelWords = []string{
		"classification", "class", "category", "label", "type", "status", "description", "note", "notes",
		"comment", "comments", "remark", "remarks", "source", "url", "unit", "units", "currency",
		"period", "interval", "timeframe", "weekday", "chain", "network", "venue", "id",
	}
	// rateCompanions are the numbers that exchanges export beside a funding rate.
	rateCompanions = []string{"price", "premium", "interval", "period"}

	// labelForm matches a word, an address, or a period such as 8h.
	labelForm = regexp.MustCompile(`^(\pL\D*$|[\pL\d]*\pL{3}[\pL\d/_:-]*$|0x|\d+ ?[smhdw]$)`)
)

// findValue picks the column of a series' values. It goes by what the columns are, and
// never by which can be read: else a rate in an odd form would give way to the price beside it.
func (l *layout) findValue(options Options) error {
	switch named := l.headed(options.ValueColumn); {
	case named >= 0:
		l.at[roleClose] = named
	case options.ValueColumn != "":
		return fmt.Errorf("no column is headed %s; set the input's column to one of %.200q",
			quote(options.ValueColumn), strings.Join(l.header, ", "))
	case l.at[roleClose] < 0 && l.headed(options.Symbol) >= 0:
		l.at[roleClose], l.symbolIsColumn = l.headed(options.Symbol), true
	case l.at[roleClose] < 0:
		l.at[roleClose] = l.headed(valueName)
	}
	if l.at[roleSymbol] < 0 && !l.complete {
		l.findSeriesNames()
	}
	if l.at[roleClose] >= 0 {
		return nil
	}
	var candidates []int
	for i := range l.width {
		if !slices.Contains(l.at[:], i) && !l.isRowNumber(i) && !l.isOtherTime(i) && !l.isLabel(i, options.Symbol) {
			candidates = append(candidates, i)
		}
	}
	others := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool {
		return hasAny(l.words(i), rateCompanions...)
	})
	switch {
	case len(candidates) == 0:
		return errors.New("no column holds numbers; give a file with the columns time and value")
	case len(candidates) == 1:
		l.at[roleClose] = candidates[0]
	case len(others) == 1 && l.namesRate(others[0]):
		l.at[roleClose] = others[0]
		l.notes.add("the value is the rate in %s, and not a number beside it", l.name(others[0]))
	default:
		return ambiguous("both %s and %s could be the value; pick one with --columns, as in value=%d",
			l.name(candidates[0]), l.name(candidates[1]), candidates[0]+1)
	}
	return nil
}

// headed returns the column with a header, or -1.
func (l *layout) headed(name string) int {
	return slices.IndexFunc(l.header, func(header string) bool { return name != "" && strings.EqualFold(header, name) })
}

func (l *layout) namesRate(column int) bool { return hasAny(l.words(column), "rate", "funding") }

// findSeriesNames looks for the column that says which series a row is of. Of several,
// it prefers one that varies.
func (l *layout) findSeriesNames() {
	for i := range l.width {
		name := l.words(i)
		named := nameScore(name, roleSymbol) > 0 || len(name) == 1 && hasAny(name, seriesWords...)
		better := l.at[roleSymbol] < 0 || l.constant(l.at[roleSymbol]) && !l.constant(i)
		if named && better && !slices.Contains(l.at[:], i) && l.mostly(i, labelForm.MatchString) &&
			!l.mostly(i, isValue) {
			l.at[roleSymbol] = i
		}
	}
}

// constant reports whether a column holds one text throughout the sample.
func (l *layout) constant(column int) bool {
	first := l.rows[0].cell(column)
	return !slices.ContainsFunc(l.rows, func(r row) bool { return r.cell(column) != "" && r.cell(column) != first })
}

// isRowNumber reports whether a column is a data frame's index, or counts the rows.
func (l *layout) isRowNumber(column int) bool {
	name := l.words(column)
	if column > l.at[roleTime] || len(name) > 0 && !hasAny(name, "unnamed", "index", "row", "no", "nr", "n") {
		return false
	}
	if l.header != nil && (l.header[column] == "" || hasAny(name, "unnamed")) {
		return true
	}
	last := 0
	for i, r := range l.rows[:min(len(l.rows), 12)] {
		number, err := strconv.Atoi(r.cell(column))
		if err != nil || i > 0 && number != last+1 && number != last-1 {
			return false
		}
		last = number
	}
	return true
}

// isOtherTime reports whether a column holds times too. A large number may pass for a
// Unix time, so that takes a header which says so.
func (l *layout) isOtherTime(column int) bool {
	if hasAny(l.words(column), "until") { // as in time_until_update
		return true
	}
	named := timeNameScore(l.words(column)) != 0
	return l.mostly(column, func(cell string) bool {
		_, ok := peekTime(cell, named)
		return ok && (named || !isNumber(cell)) || clockOnly.MatchString(cell)
	})
}

// isLabel reports whether a column plainly says what a row is about, and holds no value.
func (l *layout) isLabel(column int, symbol string) bool {
	name := l.words(column)
	has := func(test func(cell string) bool) bool {
		return slices.ContainsFunc(l.rows, func(r row) bool { return test(r.cell(column)) })
	}
	switch {
	case len(name) > 0 && hasAny(name[len(name)-1:], labelWords...):
		return name[len(name)-1] == "id" || !l.mostly(column, isValue)
	case l.namesRate(column) || has(isValue):
		return false
	case !has(func(cell string) bool { return cell != "" }):
		return len(name) == 0
	case symbol != "" && has(func(cell string) bool { return strings.EqualFold(cell, symbol) }):
		return true
	}
	return l.mostly(column, labelForm.MatchString) && (l.constant(column) || l.timesRepeat())
}

// timesRepeat reports whether the sample has about two rows or more for each time.
func (l *layout) timesRepeat() bool {
	seen := map[string]bool{}
	for _, r := range l.rows {
		seen[l.timeText(r)] = true
	}
	return 3*len(seen) <= 2*len(l.rows)
}

// knownAtScore turns timeNameScore round for a series: a period's value is known at
// its end, and any time is better than none.
func knownAtScore(score int) int {
	if score <= 0 {
		return 0
	}
	return cmp.Compare(closingTimeScore+1, score) + closingTimeScore + 1
}
