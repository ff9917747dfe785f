package tools

import (
	"sort"
	"time"

	"zqagent/internal/lists"
	"zqagent/market"
)

const (
	hour = 3600
	day  = 24 * hour
	// kept is how many candles of each length are remembered: a month of hours, or two years of days.
	kept = 31 * 24
)

// Chart is one token's past, in candles of the trading timeframe and, to reach further
// back, of an hour and a day. It holds only what it was given, so it cannot see the
// future. A copy keeps its moment, and may be read while the original grows.
type Chart struct {
	Symbol string
	// tiers ascend in length. An unused one has a period of 0.
	tiers [3]tier
}

// tier is the candles of one length.
type tier struct {
	period int64
	closed []market.Candle
	// forming is the one that the newest trading candle did not finish, or zero.
	forming market.Candle
}

// NewChart returns an empty chart for candles of a length.
func NewChart(symbol string, length time.Duration) *Chart {
	period := int64(length / time.Second)
	c := &Chart{Symbol: symbol, tiers: [3]tier{{period: period}}}
	for i, longer := range [...]int64{hour, day} {
		if longer > period && longer%period == 0 {
			c.tiers[i+1].period = longer
		}
	}
	return c
}

// Add takes the next finished candle.
func (c *Chart) Add(candle market.Candle) {
	own := &c.tiers[0]
	own.keep(candle)
	for i := 1; i < len(c.tiers); i++ {
		if t := &c.tiers[i]; t.period > 0 {
			t.join(candle, candle.Time+own.period)
		}
	}
}

func (t *tier) keep(candle market.Candle) { t.closed = lists.Last(append(t.closed, candle), kept) }

// join adds a shorter candle that closes at a time. The first period is left out unless it is seen from its start.
func (t *tier) join(part market.Candle, closes int64) {
	opens := market.CandleOpen(part.Time, t.period)
	if t.forming.Close > 0 && t.forming.Time != opens {
		t.finish() // the source lacked its last part
	}
	switch f := &t.forming; {
	case f.Close > 0:
		f.Extend(part)
	case len(t.closed) == 0 && part.Time != opens:
		return
	default:
		*f, f.Time = part, opens
	}
	if closes >= opens+t.period {
		t.finish()
	}
}

func (t *tier) finish() {
	t.keep(t.forming)
	t.forming = market.Candle{}
}

// Last returns the newest close, and its time. Both are 0 for an empty chart.
func (c *Chart) Last() (price float64, at int64) {
	own := &c.tiers[0]
	if len(own.closed) == 0 {
		return 0, 0
	}
	last := own.closed[len(own.closed)-1]
	return last.Close, last.Time + own.period
}

// Candles returns up to n of the newest finished candles of a length, oldest first.
// It has none of a length that is no multiple of the trading timeframe.
func (c *Chart) Candles(length time.Duration, n int) (most []market.Candle) {
	period := int64(length / time.Second)
	for _, t := range c.tiers {
		if t.period == 0 || period%t.period != 0 || len(most) >= n {
			continue
		}
		joined := t
		if period != t.period {
			joined = tier{period: period}
			for _, part := range t.closed {
				joined.join(part, part.Time+t.period)
			}
		}
		if len(joined.closed) > len(most) {
			most = joined.closed
		}
	}
	return lists.Last(most, n)
}

// Move is what a price did over a span that ends at the newest close.
type Move struct {
	Seconds   int64   `json:"seconds"`
	ReturnPct float64 `json:"return_pct"`
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
}

// Move measures from the last close that is at least so many days old, and reports
// whether there is one. Its span is the true one, which coarse candles or a gap can lengthen.
func (c *Chart) Move(days int) (Move, bool) {
	price, now := c.Last()
	for _, t := range c.tiers {
		after := sort.Search(len(t.closed), func(i int) bool { return t.closed[i].Time+t.period > now-int64(days)*day })
		if after == 0 {
			continue
		}
		start := t.closed[after-1]
		m := Move{
			Seconds: now - start.Time - t.period, ReturnPct: 100 * (price/start.Close - 1),
			Low: start.Close, High: start.Close,
		}
		for i := after; i < len(t.closed); i++ {
			m.Low, m.High = min(m.Low, t.closed[i].Low), max(m.High, t.closed[i].High)
		}
		if t.forming.Close > 0 {
			m.Low, m.High = min(m.Low, t.forming.Low), max(m.High, t.forming.High)
		}
		return m, true
	}
	return Move{}, false
}

// Charts are those of the traded tokens, and then of the watched ones.
type Charts struct{ All []*Chart }

// Copy returns the charts as they are now.
func (c *Charts) Copy() []Chart {
	return lists.Map(c.All, func(chart *Chart) Chart { return *chart })
}
