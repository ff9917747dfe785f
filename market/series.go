package market

import (
	"math"
	"time"

	"zqagent/market/indicator"
)

const (
	// WarmupCandles is how many candles must have closed before any decision.
	WarmupCandles = 96
	// HistoryCandles is how many candles fill every indicator's window.
	HistoryCandles = volatilityLong + 1

	trendFast       = 24
	momentumPeriod  = 14
	volatilityShort = 24
	volatilityLong  = 720
	recentKept      = 48
)

// Reading is what the indicators say at the close of one candle.
type Reading struct {
	Candle  Candle  `json:"candle"`
	EMAFast float64 `json:"ema_24"`
	EMASlow float64 `json:"ema_96"`
	RSI     float64 `json:"rsi_14"`
	// Volatility is the standard deviation of the last 24 returns, and
	// VolatilityRatio that over the same of the last 720.
	Volatility      float64 `json:"volatility"`
	VolatilityRatio float64 `json:"volatility_ratio"`
	Setup           Setup   `json:"setup"`
}

// Series follows one token's candles, at constant cost a candle.
type Series struct {
	trendSplit  float64
	count       int
	recent      [recentKept]Candle // a ring
	fast, slow  indicator.EMA
	momentum    indicator.RSI
	short, long window
}

// NewSeries returns an empty series of candles of the given length.
func NewSeries(timeframe time.Duration) *Series {
	return &Series{
		// A random walk's spread grows with the root of time.
		trendSplit: trendSplitHourly * math.Sqrt(timeframe.Hours()),
		fast:       indicator.EMA{Period: trendFast},
		slow:       indicator.EMA{Period: WarmupCandles},
		momentum:   *indicator.NewRSI(momentumPeriod),
		short:      newWindow(volatilityShort),
		long:       newWindow(volatilityLong),
	}
}

// Add takes the next candle. It ignores one that is not newer than the last.
// Candles on either side of a gap are taken as consecutive.
func (s *Series) Add(c Candle) {
	if s.count > 0 {
		last := &s.recent[(s.count-1)%recentKept]
		if c.Time <= last.Time {
			return
		}
		change := c.Close/last.Close - 1
		s.short.add(change)
		s.long.add(change)
	}
	s.fast.Add(c.Close)
	s.slow.Add(c.Close)
	s.momentum.Add(c.Close)
	s.recent[s.count%recentKept] = c
	s.count++
}

// Len is the number of candles seen.
func (s *Series) Len() int { return s.count }

// Ready reports whether there is history enough to decide on.
func (s *Series) Ready() bool { return s.count >= WarmupCandles }

// Last returns the newest candle, or a zero one.
func (s *Series) Last() Candle {
	if s.count == 0 {
		return Candle{}
	}
	return s.recent[(s.count-1)%recentKept]
}

// Recent returns a copy of up to n of the newest candles, at most 48, oldest first.
func (s *Series) Recent(n int) []Candle {
	candles := make([]Candle, max(0, min(n, s.count, recentKept)))
	for i := range candles {
		candles[i] = s.recent[(s.count-len(candles)+i)%recentKept]
	}
	return candles
}

// Reading returns the indicators at the newest candle.
func (s *Series) Reading() Reading {
	r := Reading{
		Candle: s.Last(), EMAFast: s.fast.Value(), EMASlow: s.slow.Value(),
		RSI: s.momentum.Value(), Volatility: s.short.deviation(), VolatilityRatio: 1,
	}
	if long := s.long.deviation(); long > 0 {
		r.VolatilityRatio = r.Volatility / long
	}
	r.Setup = NewSetup(
		level(r.EMAFast/r.EMASlow-1, -s.trendSplit, s.trendSplit),
		level(r.RSI, momentumLow, momentumHigh),
		level(r.VolatilityRatio, volatilityLow, volatilityHigh),
	)
	return r
}
