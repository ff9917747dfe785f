package candlefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"zqagent/internal/lists"
	"zqagent/market"
)

// Value is one number of a series that is no price, such as a funding rate.
type Value struct {
	Time  int64
	Value float64
}

// Series is what a file of times and numbers held.
type Series struct {
	// Values ascend in time, without repeats. There is at least one.
	Values []Value
	// Column says which column they stood in.
	Column string
	// Assumed says, a sentence each, what was inferred, skipped or changed.
	Assumed []string
}

// ReadSeries reads a file of times and numbers, in any form that Read takes.
func ReadSeries(path string, options Options) (*Series, error) {
	return readPath(path, options, readSeries)
}

// readSeries scans the file as any other, keeping each value as a candle's close.
func readSeries(in *input, options Options) (*Series, error) {
	options.ofValues = true
	return readAs(in, options, (*reading).series)
}

func (r *reading) series() (*Series, error) {
	if err := r.tidy(); err != nil {
		return nil, err
	}
	column := r.layout.name(r.layout.at[roleClose])
	switch {
	case len(r.candles) == 0:
		return nil, cmp.Or(r.footer, fmt.Errorf("every value in %s is empty; export it again", column))
	case r.times.rounded && lookRounded(r.candles):
		return nil, ambiguous(roundedTimes)
	case r.withUnit > 0:
		r.notes.add("percentages and basis points are read as fractions, so 1%% is 0.01")
	case strings.Contains(column, "%"):
		r.notes.add("the header says %%, and the numbers are taken as they are written")
	}
	values := lists.Map(r.candles, func(c market.Candle) Value { return Value{c.Time, c.Close} })
	return &Series{values, column, r.notes}, nil
}

// lookRounded reports whether times are round as decimal numbers, and not on the clock.
func lookRounded(candles []market.Candle) bool {
	return slices.ContainsFunc(candles, func(c market.Candle) bool { return c.Time%60 != 0 }) &&
		!slices.ContainsFunc(candles, func(c market.Candle) bool { return c.Time%100 != 0 })
}

// remark reports whether a row of a series is a line of text, a total, or commented out.
func (r row) remark() bool {
	first := r.cell(0)
	if first == "" || isDigit(first[0]) {
		return false
	}
	if rest, marked := strings.CutPrefix(first, "#"); marked {
		return isTime(strings.TrimSpace(rest))
	}
	return len(r.cells) == 1 && r.values() == 0 ||
		summaryWord.MatchString(first) && !slices.ContainsFunc(r.cells, isTime)
}

var errMixedUnits = errors.New("some values are percentages and others are plain numbers; write them all in one way")

// readValue is readPrices for a series. It returns false and no error for an empty value.
func (r *reading) readValue(line row, c *market.Candle) (bool, error) {
	cell := line.cell(r.layout.at[roleClose])
	number, exponent := bareNumber(cell)
	value, ok := parseNumber(number, r.layout.mark)
	switch {
	case !ok && isNull(cell):
		r.withoutPrices++
		return false, nil
	case !ok:
		return false, r.numberFault(line, valueName, cell)
	case value == 0: // it is the same in every unit
		return true, nil
	case exponent == "":
		r.withoutUnit++
	default:
		r.withUnit++
		// Moving the point is exact, where dividing by 100 is not.
		value, _ = parseFinite(strconv.FormatFloat(value, 'f', -1, 64) + exponent)
	}
	if r.withUnit > 0 && r.withoutUnit > 0 {
		return false, r.fault(line, "%w: %w", ErrAmbiguous, errMixedUnits)
	}
	c.Close = value
	return true, nil
}

var (
	// accountantsMinus matches (12.5) and 12.5-.
	accountantsMinus = regexp.MustCompile(`^\(([^-+]+)\)$|^([^-+]+)-$`)
	unitSign         = regexp.MustCompile(`(?i) ?(%|％|‰|bps?\b) ?`)
	unitExponents    = map[string]string{"%": "e-2", "％": "e-2", "‰": "e-3", "bp": "e-4", "bps": "e-4"}
)

// bareNumber undoes the ways of writing a value that no price has. It returns what is
// left for parseNumber, and the exponent that a unit such as % stood for.
func bareNumber(cell string) (number, exponent string) {
	switch {
	case cell == "" || len(cell) > 100, isDigit(cell[len(cell)-1]) && !strings.Contains(cell, "%"):
		return cell, ""
	case strings.EqualFold(cell, "true"):
		return "1", ""
	case strings.EqualFold(cell, "false"):
		return "0", ""
	}
	number = plainBlanks(cell)
	if at := unitSign.FindStringSubmatchIndex(number); at != nil {
		before, after := number[:at[0]], number[at[1]:]
		if strings.Trim(before, "-+(") == "" || strings.Trim(after, "-)") == "" {
			number, exponent = before+after, unitExponents[strings.ToLower(number[at[2]:at[3]])]
		}
	}
	return accountantsMinus.ReplaceAllString(number, "-$1$2"), exponent
}

// isValue reports whether a cell is a number in any of the ways that a series may write one.
func isValue(cell string) bool {
	number, _ := bareNumber(cell)
	return isNumber(number)
}
