package candlefile

import (
	"fmt"
	"time"

	"zqagent/market"
)

// Resample joins ascending candles of one length into longer ones, aligned to
// midnight UTC, and weeks to Monday. It drops a first or last candle that the data
// covers only in part. With equal lengths it returns the candles themselves.
func Resample(candles []market.Candle, from, to time.Duration) ([]market.Candle, error) {
	if from < time.Second || to < from || to%from != 0 {
		return nil, fmt.Errorf("candles of %s cannot make candles of %s; use finer candles, "+
			"or leave trading.timeframe out to trade on these",
			market.FormatTimeframe(from), market.FormatTimeframe(to))
	}
	if from == to || len(candles) == 0 {
		return candles, nil
	}
	joined := Join(candles, from, to)
	if last := len(joined) - 1; candles[len(candles)-1].Time+seconds(from) < joined[last].Time+seconds(to) {
		joined = joined[:last]
	}
	if len(joined) > 0 && candles[0].Time > joined[0].Time {
		joined = joined[1:]
	}
	return joined, nil
}

// Join is Resample for a caller that knows the span to be whole: it checks and
// drops nothing. A candle that straddles a boundary joins the later period, so
// that no period holds a price from after its close.
func Join(candles []market.Candle, from, to time.Duration) []market.Candle {
	joined := make([]market.Candle, 0, len(candles)/int(to/from)+2)
	for _, c := range candles {
		c.Time = market.CandleOpen(c.Time+seconds(from)-1, seconds(to))
		if n := len(joined); n > 0 && joined[n-1].Time == c.Time {
			joined[n-1].Extend(c)
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }
