package indicator

import "math"

// SAR is Wilder's parabolic stop and reverse, as TA-Lib has it: a stop that closes in on
// the price ever faster, and changes sides when the price reaches it.
type SAR struct {
	step, most float64
	seen       int
	// side is 1 in an uptrend and -1 in a downtrend. The other prices are multiplied by it,
	// so that one rule serves both.
	side, stop, extreme, speed float64
	lastHigh, lastLow          float64
}

// NewSAR takes how much the stop's speed rises at each new extreme, and the most that it can be.
func NewSAR(step, most float64) *SAR { return &SAR{step: min(step, most), most: most} }

// Add takes the next candle's high and low.
func (s *SAR) Add(high, low float64) float64 {
	lastHigh, lastLow := s.lastHigh, s.lastLow
	s.lastHigh, s.lastLow, s.seen = high, low, min(s.seen+1, 3)
	switch s.seen {
	case 1:
		return math.NaN()
	case 2:
		s.side, s.stop, s.extreme, s.speed = 1, lastLow, high, s.step
		if lastLow-low > max(high-lastHigh, 0) {
			s.side, s.stop, s.extreme = -1, -lastHigh, -low
		}
		lastHigh, lastLow = high, low
	}
	best := func(high, low float64) float64 { return max(s.side*high, s.side*low) }
	worst := func(high, low float64) float64 { return min(s.side*high, s.side*low) }
	if worst(high, low) <= s.stop {
		s.side = -s.side
		s.stop = min(-s.extreme, worst(high, low), worst(lastHigh, lastLow))
		s.extreme, s.speed = best(high, low), s.step
	} else if best(high, low) > s.extreme {
		s.extreme, s.speed = best(high, low), min(s.speed+s.step, s.most)
	}
	value := s.side * s.stop
	s.stop = min(s.stop+s.speed*(s.extreme-s.stop), worst(high, low), worst(lastHigh, lastLow))
	return value
}

// Supertrend has a band on either side of the price. Each only tightens while the last close
// stays on its side, and the trend turns when a close crosses the other band's last value.
type Supertrend struct {
	started, up             bool
	lower, upper, lastClose float64
}

// Add takes the middle of the next candle, the bands' distance from it, and its close. It
// returns the lower band in an uptrend, and otherwise the upper one.
func (s *Supertrend) Add(middle, distance, closed float64) float64 {
	lower, upper := middle-distance, middle+distance
	if s.started {
		s.up = closed > s.upper || s.up && closed >= s.lower
		if s.lastClose > s.lower {
			lower = max(lower, s.lower)
		}
		if s.lastClose < s.upper {
			upper = min(upper, s.upper)
		}
	}
	s.started, s.lower, s.upper, s.lastClose = true, lower, upper, closed
	if s.up {
		return lower
	}
	return upper
}
