// Package timeframe says how long a candle may be, and when each one opens.
package timeframe

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The two lengths that package time lacks.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// Pattern matches the spelling of a timeframe. A capital M would be a month.
const Pattern = `^([1-9]\d{0,4}) ?([mhdwHDW])$`

// firstMonday is 1970-01-05, in Unix seconds.
const firstMonday = 4 * 86400

var (
	spelling = regexp.MustCompile(Pattern)
	units    = map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": Day, "w": Week}
)

// Valid reports whether a length is whole minutes that divide a day, or a week.
func Valid(length time.Duration) bool {
	return length == Week || length >= time.Minute && length%time.Minute == 0 && Day%length == 0
}

// Parse reads a valid timeframe. Its error completes a sentence about the text.
func Parse(text string) (time.Duration, error) {
	if parts := spelling.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.Atoi(parts[1]) // the pattern admits only digits
		if unit := units[strings.ToLower(parts[2])]; count <= int(Week/unit) && Valid(time.Duration(count)*unit) {
			return time.Duration(count) * unit, nil
		}
	}
	return 0, errors.New("is not a timeframe; write minutes or hours that divide a day, such as 15m or 4h, or else 1d or 1w")
}

// Format writes a length as traders do: 30s, 5m, 4h, 1d, 1w.
func Format(length time.Duration) string {
	for _, unit := range []string{"w", "d", "h", "m"} {
		if length > 0 && length%units[unit] == 0 {
			return fmt.Sprint(int64(length/units[unit]), unit)
		}
	}
	return fmt.Sprint(int64(length/time.Second), "s")
}

// Open returns when the candle that holds a moment opened. Both are in Unix
// seconds, and period in seconds. Days open at midnight UTC, and weeks on Monday.
func Open(moment, period int64) int64 {
	since := moment
	if period == int64(Week/time.Second) {
		since -= firstMonday
	}
	return moment - (since%period+period)%period
}
