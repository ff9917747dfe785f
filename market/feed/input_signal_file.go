package feed

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"zqagent/internal/textfile"
	"zqagent/market"
)

const (
	signalsHeader   = "time,signal,token,price"
	signalsBytesMax = 64 << 20
)

// IsSignalFile reports whether a file is a download of signals.
func IsSignalFile(path string) bool {
	start, _ := opening(path, len(signalsHeader)) // whoever reads it next says why that fails
	return string(start) == signalsHeader
}

// ReadSignals reads a download of an input's signals, oldest first. They have no ids.
func ReadSignals(path, input string) ([]market.Signal, error) {
	text, err := textfile.Read(path, signalsBytesMax)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 || strings.Join(rows[0], ",") != signalsHeader {
		return nil, fmt.Errorf("%s: %w; each line must have %s", path,
			cmp.Or(err, errors.New("its header is wrong")), signalsHeader)
	}
	var signals []market.Signal
	for i, row := range rows[1:] {
		at, badTime := time.Parse(time.RFC3339, row[0])
		value, badValue := strconv.ParseFloat(row[1], 64)
		price, badPrice := strconv.ParseFloat(cmp.Or(row[3], "0"), 64)
		if cmp.Or(badTime, badValue, badPrice) != nil || !(math.Abs(value)+price < math.Inf(1)) || price < 0 {
			return nil, fmt.Errorf("%s line %d is no signal; write one such as 2026-01-05T09:00:00Z,1,WETH,3150.5, "+
				"where the token and the price may be empty", path, i+2)
		}
		signals = append(signals,
			market.Signal{Received: 1000 * at.Unix(), Input: input, Token: row[2], Value: value, Price: price})
	}
	slices.SortStableFunc(signals, ByArrival)
	return signals, nil
}

// ByArrival orders signals by the second in which they came.
func ByArrival(a, b market.Signal) int { return cmp.Compare(a.Time(), b.Time()) }

// SaveSignals writes signals to a file, or adds those that are newer than an earlier download's.
func SaveSignals(path string, signals []market.Signal) (added int, resumed bool, err error) {
	var kept []market.Signal
	if _, err := textfile.Ordinary(path); !errors.Is(err, fs.ErrNotExist) {
		if !IsSignalFile(path) {
			return 0, false, fmt.Errorf("%s: %w", path, ErrNotOurs)
		}
		if kept, err = ReadSignals(path, ""); err != nil {
			return 0, false, err
		}
	}
	before := len(kept)
	if len(signals) > 0 { // the store's are the better record of the time that they cover
		after := signals[len(signals)-1].Time()
		kept = slices.DeleteFunc(kept, func(s market.Signal) bool {
			return s.Time() >= signals[0].Time() && s.Time() <= after
		})
	}
	all := slices.Concat(kept, signals)
	slices.SortStableFunc(all, ByArrival)
	var text strings.Builder
	out := csv.NewWriter(&text)
	_ = out.Write(strings.Split(signalsHeader, ",")) // a builder never fails
	for _, s := range all {
		price := ""
		if s.Price > 0 {
			price = FormatValue(s.Price)
		}
		_ = out.Write([]string{stamp(s.Time()), FormatValue(s.Value), s.Token, price})
	}
	out.Flush()
	return len(all) - before, before > 0, textfile.Replace(path, []byte(text.String()))
}
