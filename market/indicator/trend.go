package indicator

import "math"

// Breakout is the trend signal of Zarattini, Pagani and Barbon, "Catching Crypto
// Trends" (2025): 1 from a close at the top of its channel, until one at or below
// a stop that follows the channel's middle upward. It is 0 otherwise, and never NaN.
type Breakout struct {
	top    *Highest
	bottom *Lowest
	on     bool
	stop   float64
}

// NewBreakout returns the signal for a channel of so many closes.
func NewBreakout(period int) *Breakout {
	return &Breakout{top: NewHighest(period), bottom: NewLowest(period)}
}

// Add takes the next close.
func (b *Breakout) Add(x float64) float64 {
	top, bottom := b.top.Add(x), b.bottom.Add(x)
	switch middle := (top + bottom) / 2; {
	case b.on && x > b.stop:
		b.stop = max(b.stop, middle)
	case x >= top:
		b.on, b.stop = true, middle
	default:
		b.on = false
		return 0
	}
	return 1
}

// ADX is Wilder's average directional index. The true range cancels out of it,
// so it needs only highs and lows.
type ADX struct {
	Period                     int
	moves                      int
	started                    bool
	high, low, up, down, value float64
}

// Add takes the next candle's high and low.
func (a *ADX) Add(high, low float64) float64 {
	rise, fall, first := high-a.high, a.low-low, !a.started
	a.high, a.low, a.started = high, low, true
	if first {
		return math.NaN()
	}
	a.moves++
	period := float64(a.Period)
	if a.moves >= a.Period {
		a.up, a.down = a.up-a.up/period, a.down-a.down/period
	}
	switch {
	case rise > max(fall, 0):
		a.up += rise
	case fall > max(rise, 0):
		a.down += fall
	}
	if moved := a.up + a.down; a.moves >= a.Period && moved > 0 {
		direction := 100 * math.Abs(a.up-a.down) / moved
		if a.moves < 2*a.Period {
			a.value += direction / period
		} else {
			a.value += (direction - a.value) / period
		}
	}
	return once(a.moves >= 2*a.Period-1, a.value)
}

// CCI is the commodity channel index. Its cost grows with its period.
type CCI struct {
	mean   *SMA
	prices ring
}

// NewCCI returns the index over so many typical prices.
func NewCCI(period int) *CCI { return &CCI{NewSMA(period), newRing(period)} }

// Add takes the next typical price.
func (c *CCI) Add(x float64) float64 {
	mean, distances := c.mean.Add(x), 0.0
	c.prices.put(x)
	for _, price := range c.prices.slots {
		distances += math.Abs(price - mean)
	}
	if distances == 0 {
		return 0
	}
	return (x - mean) / (0.015 * distances / float64(len(c.prices.slots)))
}
