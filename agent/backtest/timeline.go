package backtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"zqagent/internal/show"
	"zqagent/market"
)

// inBase prices a token's dollar candles in the base, where both have a candle.
// Nil stands for a dollar.
func inBase(token, base []market.Candle) []market.Candle {
	if base == nil {
		return token
	}
	priced := make([]market.Candle, 0, len(base))
	for _, b := range base {
		c := market.Candle{Time: b.Time, Open: 1, High: 1, Low: 1, Close: 1}
		if token != nil {
			i, found := slices.BinarySearchFunc(token, b.Time, byOpen)
			if !found {
				continue
			}
			c = token[i]
		}
		priced = append(priced, c.PricedIn(b))
	}
	return priced
}

func byOpen(c market.Candle, at int64) int { return cmp.Compare(c.Time, at) }

// timeline returns the opens of the candles to play: every token's, within the
// range and within the span that all of them cover.
func timeline(tracks []track, from, until int64) ([]int64, error) {
	first, last := int64(math.MinInt64), int64(math.MaxInt64)
	for _, t := range tracks {
		if len(t.candles) == 0 {
			return nil, fmt.Errorf("%w: %s and the base have no candle at the same time; give files of the same period", ErrPlan, t.symbol)
		}
		first, last = max(first, t.candles[0].Time), min(last, t.candles[len(t.candles)-1].Time)
	}
	if first > last {
		return nil, fmt.Errorf("%w: one file ends at %s, before another starts at %s; give files of the same period", ErrPlan, show.Time(last), show.Time(first))
	}
	from, until = max(first, cmp.Or(from, first)), min(last+1, cmp.Or(until, last+1))

	var times []int64
	for _, t := range tracks {
		start, _ := slices.BinarySearchFunc(t.candles, from, byOpen)
		end, _ := slices.BinarySearchFunc(t.candles, until, byOpen)
		if end <= max(start+1, market.WarmupCandles) {
			return nil, fmt.Errorf("%w: %s has no candle to decide on. The files share %s to %s, and a token's first %d candles only fill the indicators; give a longer file, or widen --timerange",
				ErrPlan, t.symbol, show.Time(first), show.Time(last), market.WarmupCandles)
		}
		times = slices.Grow(times, end-start)
		for i := start; i < end; i++ {
			times = append(times, t.candles[i].Time)
		}
	}
	if len(tracks) > 1 {
		slices.Sort(times)
		times = slices.Compact(times)
	}
	return times, nil
}

// missing counts the candles that the tokens lack within the span played.
func (r *replay) missing() int {
	first, last, n := r.times[0], r.times[len(r.times)-1], 0
	for _, t := range r.tracks {
		start, _ := slices.BinarySearchFunc(t.candles, first, byOpen)
		n += int((last-first)/r.period) + 1 - (t.closed - start)
	}
	return n
}
