package feed

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"zqagent/internal/errs"
	"zqagent/internal/textfile"
	"zqagent/market/candlefile"
)

// flagsAsSettings rewords the remedy of an error for a file that the settings name.
var flagsAsSettings = strings.NewReplacer(
	"--columns", "the input's columns", "--date-order", "the input's date_order", "--timezone", "the input's timezone",
	"--decimal", "the input's decimal", "--symbol", "the input's symbol", "--entry", "the input's entry",
)

// InSettings returns a file's error, with the input's settings named in place of flags.
func InSettings(err error) error {
	if err == nil {
		return nil
	}
	return errs.Reword(flagsAsSettings.Replace(err.Error()), err)
}

// fileReader reads the file again only when it has changed.
func (in *Input) fileReader() getPoints {
	var read os.FileInfo
	return func(context.Context, int64, int64) ([]candlefile.Value, error) {
		now, err := textfile.Ordinary(in.File)
		if err != nil {
			return nil, err
		}
		if read != nil && os.SameFile(now, read) && now.Size() == read.Size() && now.ModTime().Equal(read.ModTime()) {
			return in.points, nil
		}
		series, err := candlefile.ReadSeries(in.File, in.Reading)
		if err != nil {
			return nil, InSettings(err)
		}
		read = now
		return series.Values, nil
	}
}

// fileOption matches the start of an option behind a file's name.
var fileOption = regexp.MustCompile(`,(columns?|date[-_]order|timezone|decimal|symbol|entry)=`)

// SetFile points a spec at a file as --input gives it: its path, and then any options of
// its own, as in rates.csv,symbol=ETH,timezone=Asia/Tokyo.
func (s *InputSpec) SetFile(text string) error {
	parts, keys := fileOption.Split(text, -1), fileOption.FindAllStringSubmatch(text, -1)
	r := &s.Reading
	fields := map[string]*string{
		"column": &r.ValueColumn, "columns": &r.Columns, "date-order": &r.DateOrder, "date_order": &r.DateOrder,
		"timezone": &r.Timezone, "decimal": &r.Decimal, "symbol": &r.Symbol, "entry": &r.Entry,
	}
	for i, key := range keys {
		*fields[key[1]] = parts[i+1]
	}
	if s.File = parts[0]; s.File == "" {
		return fmt.Errorf("--input %.80q names no file; write one such as funding=funding.csv", s.Name+"="+text)
	}
	return nil
}
