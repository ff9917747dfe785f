// Package candlefile reads candles from the files that people have: delimited
// text, JSON, Feather and workbooks, plain or packed. It works out a file's layout from
// the file itself, says what it assumed, and refuses what it cannot be sure of.
package candlefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"zqagent/market"
)

// Limits on what is read. Ten years of one-minute candles are 5.3 million rows.
const (
	fileBytesMax = 2 << 30 // after unpacking
	lineBytesMax = 64 << 10
	rowsMax      = 10_000_000
	columnsMax   = 1000
	// sampleRows is how many rows the layout is worked out from.
	sampleRows = 300
	// rowsUncountedMax is how many rows are kept before the rest are counted, so that a
	// file with too many is refused before it fills the memory.
	rowsUncountedMax = 1_000_000
)

// Options settle what a file leaves open. Each is the flag that errors name,
// as its user typed it; the zero value works everything out.
type Options struct {
	// Columns (--columns) says what each column holds, from the left, as in
	// "time,-,open,high,low,close,volume", or picks columns by header or number,
	// as in "close=Bid Close,volume=7". A "date" column goes with a "time" of day.
	Columns string
	// DateOrder (--date-order) is dmy, mdy or ymd.
	DateOrder string
	// Timezone (--timezone) is the zone of times that name none, as in
	// Europe/Berlin or +02:00. The default is UTC.
	Timezone string
	// Decimal (--decimal) is point or comma.
	Decimal string
	// Stamp (--stamp) is open or close: which end of its candle a time marks.
	Stamp string
	// Symbol (--symbol) picks one market's rows from a file of several.
	Symbol string
	// Entry (--entry) picks a file in a zip, a sheet in a workbook, or a list
	// in a JSON document.
	Entry string
}

// File is what a file held.
type File struct {
	// Candles ascend in time, without repeats. There are at least two.
	Candles   []market.Candle
	Timeframe time.Duration
	Gaps      []Gap
	// Assumed says, a sentence each, what was inferred, skipped or changed.
	Assumed []string
}

// Gap is a run of missing candles.
type Gap struct {
	Time    int64 `json:"time"` // when the first of them would have opened
	Missing int   `json:"missing"`
}

// ErrAmbiguous matches the errors about a file that can be read in more than one way.
var ErrAmbiguous = errors.New("ambiguous")

var (
	errManyColumns = errors.New("it has more than 1,000 columns; keep only the time, prices and volume")
	errEmpty       = errors.New("it is empty; export the candles again")
)

func ambiguous(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrAmbiguous, fmt.Sprintf(format, args...))
}

// rowError is a fault at one line, or one item of a JSON list.
type rowError struct {
	unit  string
	line  int
	cause error
}

func (e *rowError) Error() string { return fmt.Sprintf("%s %d: %v", e.unit, e.line, e.cause) }
func (e *rowError) Unwrap() error { return e.cause }

// notes collects sentences for File.Assumed.
type notes []string

func (n *notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// Read reads a file of candles. An error names the file, the line where there
// is one, and the remedy.
func Read(path string, options Options) (*File, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	in, err := openInput(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer in.close()
	file, err := read(in, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Check refuses options that no file could satisfy.
func (o Options) Check() error {
	switch {
	case !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, o.DateOrder):
		return fmt.Errorf("--date-order %.40q is not known; write dmy, mdy or ymd", o.DateOrder)
	case !slices.Contains([]string{"", "point", "comma", ".", ","}, o.Decimal):
		return fmt.Errorf("--decimal %.40q is not known; write point or comma", o.Decimal)
	case !slices.Contains([]string{"", "open", "close"}, o.Stamp):
		return fmt.Errorf("--stamp %.40q is not known; write open or close", o.Stamp)
	}
	if _, err := parseColumns(o.Columns); err != nil {
		return err
	}
	_, err := loadZone(o.Timezone)
	return err
}

func read(in *input, options Options) (*File, error) {
	ordered := options.DateOrder != ""
	options.DateOrder = cmp.Or(options.DateOrder, dateOrders[0])
	first := scan(in, options)
	chosen, err := first, error(nil)
	if !ordered && first.times.unordered != "" && !errors.Is(first.err, errTooManyRows) {
		chosen, err = settleOrder(in, first)
	}
	var file *File
	if err == nil {
		file, err = chosen.finish()
	}
	if _, atRow := errors.AsType[*rowError](err); atRow {
		return nil, cmp.Or(first.severalMarkets(in), err)
	}
	return file, err
}

func settleOrder(in *input, first *reading) (*reading, error) {
	// A row far down may be the first to settle the order, so the whole file is
	// read under each. A wrong one usually fails within a few rows.
	readings, options := []*reading{first}, first.options
	for _, options.DateOrder = range dateOrders[1:] {
		readings = append(readings, scan(in, options))
	}
	return chooseOrder(readings)
}

// row is one record's cells, and its line or item number.
type row struct {
	cells []string
	line  int
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// table is a file's rows, whatever its format.
type table struct {
	// next returns io.EOF after the last row. Its cells last until the next call.
	next func() (row, error)
	unit string // what a row's number counts
	// impliesPoint is set where the format itself suggests a decimal point.
	impliesPoint bool
	// countsDays is set where the format writes a date as a count of days.
	countsDays bool
	// rowsHint is about how many rows there are, or 0.
	rowsHint int
}

// sample returns the first rows that hold anything.
func (t *table) sample() ([]row, error) {
	var rows []row
	// A market that was listed late may open with many rows of nulls.
	for len(rows) < sampleRows || len(rows) < 20*sampleRows && rows[len(rows)-sampleRows/3].mostlyNull() {
		r, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(r.cells) > columnsMax {
			return nil, &rowError{t.unit, r.line, errManyColumns}
		}
		if !r.blank() {
			rows = append(rows, row{slices.Clone(r.cells), r.line})
		}
	}
	if len(rows) == 0 {
		return nil, errEmpty
	}
	return rows, nil
}

func (r row) blank() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" })
}

// mostlyNull reports whether a row holds at most a time and one other value.
func (r row) mostlyNull() bool {
	return len(r.cells) > 4 && len(slices.DeleteFunc(slices.Clone(r.cells), isNull)) <= 2
}
