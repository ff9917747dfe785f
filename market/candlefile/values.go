package candlefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// valuesMax bounds a file of values. Two million are nearly four years of minutes.
const valuesMax = 2_000_000

// Value is one number of a series that is no price, such as a funding rate.
type Value struct {
	Time  int64
	Value float64
}

// ReadValues reads a file of times and numbers, in any format that Read takes. The
// numbers are in the named column, or else in "value" or the only one that has any.
// It returns them oldest first, without repeats and without the rows that have none.
func ReadValues(path, column string) ([]Value, error) {
	values, err := readValues(path, column)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}

func readValues(path, column string) ([]Value, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	first := &valueScan{column: column}
	values, err := first.scan(in, dateOrders[0])
	if first.times.unordered == "" {
		return values, err
	}
	for _, order := range dateOrders[1:] {
		switch other, otherErr := (&valueScan{column: column}).scan(in, order); {
		case otherErr != nil:
		case err != nil:
			values, err = other, nil
		case order != "ymd" && !slices.Equal(values, other):
			return nil, ambiguous("dates such as %s may start with the day or the month; write them as in 2024-01-31", quote(first.times.unordered))
		}
	}
	return values, err
}

// valueScan is one pass over a file of values.
type valueScan struct {
	column string
	layout *layout
	times  timeReader
	values []Value
}

func (s *valueScan) scan(in *input, order string) ([]Value, error) {
	t, err := in.table("", new(notes))
	if err != nil {
		return nil, err
	}
	if err := s.findLayout(t); err != nil {
		return nil, err
	}
	s.times = timeReader{order: order, serial: s.layout.serial, hourly: s.layout.hourly}
	for sample := s.layout.rows; ; {
		var r row
		if len(sample) > 0 {
			r, sample = sample[0], sample[1:]
		} else if r, err = t.next(); errors.Is(err, io.EOF) {
			return s.sorted()
		} else if err != nil {
			return nil, err
		}
		if err := s.take(r); err != nil {
			return nil, &rowError{t.unit, r.line, err}
		}
	}
}

func (s *valueScan) findLayout(t *table) error {
	const wanted = "give a file with the columns time and value"
	sample, err := t.sample()
	if errors.Is(err, errEmpty) {
		return errors.New("it is empty; " + wanted)
	} else if err != nil {
		return err
	}
	l := &layout{at: noColumns(), notes: new(notes)}
	if l.findData(sample) != nil || l.findTime(t.countsDays) != nil {
		return errors.New("no row holds a time and a number; " + wanted)
	}
	l.mark, s.layout = chooseMark(l.rows, t.impliesPoint), l
	named := slices.IndexFunc(l.header, func(name string) bool { return strings.EqualFold(name, cmp.Or(s.column, "value")) })
	var numeric []int
	for i := range l.width {
		index := i == 0 && l.header != nil && (l.header[0] == "" || hasAny(l.words(0), "unnamed", "index"))
		if !index && !slices.Contains(l.at[:], i) && timeNameScore(l.words(i)) == 0 && l.mostly(i, isNumber) {
			numeric = append(numeric, i)
		}
	}
	switch {
	case named >= 0:
		l.at[roleClose] = named
	case s.column != "":
		return fmt.Errorf("no column is headed %s; set the input's column to one of %.200q", quote(s.column), strings.Join(l.header, ", "))
	case len(numeric) == 0:
		return errors.New("no column holds numbers; " + wanted)
	case len(numeric) > 1:
		return ambiguous("both %s and %s could be the value; head one of them value, or set the input's column", l.name(numeric[0]), l.name(numeric[1]))
	default:
		l.at[roleClose] = numeric[0]
	}
	return nil
}

// accountantsMinus matches (12.5) and 12.5-.
var accountantsMinus = regexp.MustCompile(`^\(([\d.,]+)\)$|^([\d.,]+)-$`)

func (s *valueScan) take(r row) error {
	l := s.layout
	if r.blank() || strings.HasPrefix(r.cell(0), "#") || slices.Equal(r.cells, l.header) {
		return nil
	}
	seconds, err := s.times.read(l.timeText(r))
	if err != nil && (summaryWord.MatchString(r.cell(0)) || r.values() == 0 && len(r.cells) == 1) {
		return nil // a total, or a line of text
	} else if err != nil {
		return fmt.Errorf("%s %w", quote(l.timeText(r)), err)
	}
	cell := accountantsMinus.ReplaceAllString(r.cell(l.at[roleClose]), "-$1$2")
	value, ok := parseNumber(cell, l.mark)
	switch {
	case len(r.cells) > l.width && !(row{cells: r.cells[l.width:]}).blank():
		return fmt.Errorf("it has %d values where %d are expected; put quotes round any value that holds the delimiter", len(r.cells), l.width)
	case len(s.values) == valuesMax:
		return errors.New("the file has more than 2 million rows; keep a shorter span")
	case ok:
		s.values = append(s.values, Value{seconds, value})
	case isNumber(cell):
		return ambiguous("%s may hold decimals or thousands; write every number with a decimal point and no separators", quote(cell))
	case !isNull(cell):
		return fmt.Errorf("the value %s is not a number; correct or remove the row", quote(cell))
	}
	return nil
}

func (s *valueScan) sorted() ([]Value, error) {
	slices.SortStableFunc(s.values, func(a, b Value) int { return cmp.Compare(a.Time, b.Time) })
	values := slices.Compact(s.values)
	for i := 1; i < len(values); i++ {
		if a, b := values[i-1], values[i]; a.Time == b.Time {
			return nil, fmt.Errorf("it gives both %g and %g for %s; keep one", a.Value, b.Value, stamp(a.Time))
		}
	}
	if len(values) == 0 {
		return nil, errors.New("every value is empty; export it again")
	}
	return values, nil
}
