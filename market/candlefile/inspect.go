package candlefile

import (
	"errors"
	"fmt"
)

// Contents is a file, read in each way that it can be. A file with one number a row may
// be both candles and a series.
type Contents struct {
	// File is nil if it holds no candles, and NotCandles then says why.
	File       *File
	NotCandles error
	// Series is nil if it holds none.
	Series *Series
}

// Inspect reads a file whose kind is not known.
func Inspect(path string, options Options) (Contents, error) {
	return readPath(path, options, inspect)
}

func inspect(in *input, options Options) (c Contents, err error) {
	if namesValue(options.Columns) {
		c.Series, err = readSeries(in, options)
		return c, err
	}
	c.File, c.NotCandles = read(in, options)
	if in.hasOpens {
		return c, c.NotCandles
	}
	c.Series, err = readSeries(in, options)
	switch {
	case c.File != nil || c.Series != nil:
		return c, nil
	case err.Error() == c.NotCandles.Error() || errors.Is(c.NotCandles, errTooManyRows):
		return c, c.NotCandles
	}
	return c, fmt.Errorf("as candles, %w. As an input, %w", c.NotCandles, err)
}
