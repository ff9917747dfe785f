package market

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestParseTakesWhatDividesADayAndAWeek(t *testing.T) {
	for text, want := range map[string]string{
		"1m": "1m", "90m": "90m", "60m": "1h", "4H": "4h", "24 h": "1d", "1D": "1d", "7d": "1w", "1w": "1w",
		"": "", "0m": "", "7m": "", "30s": "", "1M": "", "2d": "", "2w": "", "99999w": "", "-1h": "", "60": "",
	} {
		length, err := ParseTimeframe(text)
		if want == "" {
			assert.Error(t, err, text)
		} else {
			assert.Equal(t, want, FormatTimeframe(length), text)
		}
	}
}

func TestOpenAgreesWithTheCalendar(t *testing.T) {
	// Package time counts from the first day of year 1, a Monday.
	for _, length := range []time.Duration{time.Minute, 4 * time.Hour, Day, Week} {
		for moment := int64(-1_000_000); moment < 1_000_000; moment += 3599 {
			assert.Equal(t, time.Unix(moment, 0).Truncate(length).Unix(), CandleOpen(moment, int64(length.Seconds())))
		}
	}
}
