package candlefile

import (
	"maps"
	"slices"
	"strings"

	"zqagent/internal/errs"
	"zqagent/internal/lists"
)

const (
	// marketRowsMax is how far a file is read in search of several markets.
	marketRowsMax = 1_000_000
	// marketsMax is the most values that a column may have and still be taken for one of markets.
	marketsMax = 5000
)

// findSymbol checks that --symbol has a column to look in. That is the one in which the
// first rows have it, if they do.
func (l *layout) findSymbol(symbol string) error {
	if symbol == "" || l.symbolIsColumn {
		return nil
	}
	if len(l.spareColumns()) == 0 {
		return errs.Reword("--symbol needs a column of symbols, and it has none; leave that out", errNoSuchSymbol)
	}
	holds := func(column int) bool {
		return slices.ContainsFunc(l.rows, func(r row) bool { return strings.EqualFold(r.cell(column), symbol) })
	}
	column, found := lists.Find(l.spareColumns(), holds)
	if found && l.at[roleSymbol] >= 0 && !holds(l.at[roleSymbol]) {
		l.at[roleSymbol] = column
	}
	return nil
}

// ofMarket reports whether a row is of the market that --symbol names. Where no column
// is known to hold symbols, any may.
func (l *layout) ofMarket(line row, symbol string) bool {
	if l.at[roleSymbol] >= 0 {
		return strings.EqualFold(line.cell(l.at[roleSymbol]), symbol)
	}
	return slices.ContainsFunc(l.spareColumns(), func(i int) bool { return strings.EqualFold(line.cell(i), symbol) })
}

// spareColumns are those that are no part of a candle.
func (l *layout) spareColumns() []int {
	if l.spare == nil {
		for i := range l.width {
			if !slices.Contains(l.at[:roleSymbol], i) {
				l.spare = append(l.spare, i)
			}
		}
	}
	return l.spare
}

// severalMarkets looks for the cause behind a reading's fault: a column, whatever its
// name, that tells apart rows with the same time. It returns nil if there is none.
func (r *reading) severalMarkets(in *input) error {
	if r.layout == nil || r.options.Symbol != "" || len(r.layout.spareColumns()) == 0 {
		return nil
	}
	t, err := in.table(r.options, new(notes))
	if err != nil {
		return nil //nolint:nilerr // The reading has met that fault too.
	}
	columns, firstAt := r.layout.spareColumns(), map[string][]string{}
	// For each column: how often each value occurs, and how many rows it tells from the first of their time.
	values, told, repeats := make([]map[string]int, len(columns)), make([]int, len(columns)), 0
	held := 0
	for line, err := t.next(); err == nil && line.line < marketRowsMax && held < heldBytesMax; line, err = t.next() {
		if !isValue(line.cell(r.layout.at[roleClose])) {
			continue
		}
		at, cells := strings.Clone(r.layout.timeText(line)), make([]string, len(columns))
		first, repeated := firstAt[at]
		for k, column := range columns {
			cells[k] = strings.Clone(line.cell(column))
			if values[k] == nil {
				values[k] = map[string]int{}
			}
			if len(values[k]) <= marketsMax {
				values[k][cells[k]]++
			}
			told[k] += oneIf(repeated && cells[k] != first[k])
		}
		held += len(at) + bytesHeld(cells)
		if repeated {
			repeats++
		} else {
			firstAt[at] = cells
		}
	}
	best := -1
	for k := range columns {
		// A market has many rows. A column of ids or counts has a new value in most.
		few := len(values[k]) <= marketsMax && 2*len(values[k]) <= len(firstAt)+repeats
		if repeats > 1 && 10*told[k] >= 9*repeats && few && (best < 0 || len(values[k]) < len(values[best])) {
			best = k
		}
	}
	if best < 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(values[best]))
	return ambiguous("it holds %d markets in %s, among them %.80q; pick one with --symbol", len(names),
		r.layout.name(columns[best]), names[:min(len(names), 8)])
}
