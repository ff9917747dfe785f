package candlefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Options settle what a file leaves open. Each is the flag that errors name,
// as its user typed it; the zero value works everything out.
type Options struct {
	// Columns (--columns) says what each column holds, from the left, as in
	// "time,-,open,high,low,close,volume", or picks columns by header or number,
	// as in "close=Bid Close,volume=7". A "date" column goes with a "time" of day.
	// A series has a "value" in place of the prices.
	Columns string
	// ValueColumn is the header of a series' values, which may hold any character.
	ValueColumn string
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

	// shared marks the options that came from Or, and so may be meant for another file.
	shared struct{ columns, decimal, symbol, entry bool }
	// ofValues is set when the file is read as a series, and not as candles.
	ofValues bool
}

// Or fills what a file's own options leave open with those that were given for several
// files at once. A shared option counts only in a file that it fits: a symbol or an entry
// where there is such a one, a decimal mark where no number shows it, and columns in a
// series if they name a value, or else in candles.
func (o Options) Or(shared Options) Options {
	fill := func(own *string, given string, isShared *bool) {
		if *own == "" && given != "" {
			*own, *isShared = given, true
		}
	}
	fill(&o.Columns, shared.Columns, &o.shared.columns)
	fill(&o.Decimal, shared.Decimal, &o.shared.decimal)
	fill(&o.Symbol, shared.Symbol, &o.shared.symbol)
	fill(&o.Entry, shared.Entry, &o.shared.entry)
	o.DateOrder = cmp.Or(o.DateOrder, shared.DateOrder)
	o.Timezone = cmp.Or(o.Timezone, shared.Timezone)
	o.Stamp = cmp.Or(o.Stamp, shared.Stamp)
	return o
}

// These match the errors about a symbol or an entry that a file does not have.
var (
	errNoSuchSymbol = errors.New("no such symbol")
	errNoSuchEntry  = errors.New("no such entry")
)

// withoutUnfit takes out the shared option that a reading failed by, and returns its flag.
func (o Options) withoutUnfit(fault error) (_ Options, flag string) {
	switch {
	case o.shared.symbol && errors.Is(fault, errNoSuchSymbol):
		flag, o.Symbol, o.shared.symbol = "--symbol "+quote(o.Symbol), "", false
	case o.shared.entry && errors.Is(fault, errNoSuchEntry):
		flag, o.Entry, o.shared.entry = "--entry "+quote(o.Entry), "", false
	}
	return o, flag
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
