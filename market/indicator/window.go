package indicator

import "math"

// ring holds a window's values, and lets a summary of them be kept at constant
// cost without ever subtracting one, so that no error builds up and a huge value
// leaves no trace once it has passed.
//
// The slots before next hold the values of this lap, which the owner sums up as
// they come. When a lap ends, the owner replaces each slot with the summary of
// itself and all later ones. The window is then always this lap so far, joined
// with the one slot at next.
type ring struct {
	slots []float64
	next  int
	full  bool
}

func newRing(period int) ring { return ring{slots: make([]float64, period)} }

// put stores a value, and reports whether it ended a lap.
func (r *ring) put(x float64) bool {
	r.slots[r.next] = x
	r.next++
	if r.next < len(r.slots) {
		return false
	}
	r.next, r.full = 0, true
	return true
}

// SMA is the mean of the latest values.
type SMA struct {
	ring
	lapSum, last float64
	repeats      int
}

// NewSMA returns the mean of so many values.
func NewSMA(period int) *SMA { return &SMA{ring: newRing(period)} }

// Add takes the next value.
func (s *SMA) Add(x float64) float64 {
	s.lapSum += x
	if s.put(x) {
		for i := len(s.slots) - 2; i >= 0; i-- {
			s.slots[i] += s.slots[i+1]
		}
		s.lapSum = 0
	}
	if x != s.last {
		s.last, s.repeats = x, 0
	}
	s.repeats++
	if s.repeats >= len(s.slots) {
		return x // rounding must not put a flat price above or below its own mean
	}
	return once(s.full, (s.slots[s.next]+s.lapSum)/float64(len(s.slots)))
}

// Highest is the greatest of the latest values.
type Highest struct {
	ring
	lapHigh float64
}

// NewHighest returns the greatest of so many values.
func NewHighest(period int) *Highest { return &Highest{newRing(period), math.Inf(-1)} }

// Add takes the next value.
func (h *Highest) Add(x float64) float64 {
	h.lapHigh = max(h.lapHigh, x)
	if h.put(x) {
		for i := len(h.slots) - 2; i >= 0; i-- {
			h.slots[i] = max(h.slots[i], h.slots[i+1])
		}
		h.lapHigh = math.Inf(-1)
	}
	return once(h.full, max(h.slots[h.next], h.lapHigh))
}

// Lowest is the least of the latest values.
type Lowest struct{ negated Highest }

// NewLowest returns the least of so many values.
func NewLowest(period int) *Lowest { return &Lowest{*NewHighest(period)} }

// Add takes the next value.
func (l *Lowest) Add(x float64) float64 { return -l.negated.Add(-x) }

// spread is the mean of some values, and the sum of their squared distances from it.
type spread struct{ mean, squares float64 }

// with adds the count-th value, by Welford's method.
func (s spread) with(x float64, count int) spread {
	mean := s.mean + (x-s.mean)/float64(count)
	return spread{mean, s.squares + (x-s.mean)*(x-mean)}
}

// Deviation is the population standard deviation of the latest values.
type Deviation struct {
	ring
	tails []spread // the ring's summaries, which are too wide for its slots
	lap   spread
}

// NewDeviation returns the deviation of so many values.
func NewDeviation(period int) *Deviation {
	return &Deviation{ring: newRing(period), tails: make([]spread, period)}
}

// Add takes the next value.
func (d *Deviation) Add(x float64) float64 {
	d.lap = d.lap.with(x, d.next+1)
	if d.put(x) {
		var tail spread
		for i := len(d.slots) - 1; i >= 0; i-- {
			tail = tail.with(d.slots[i], len(d.slots)-i)
			d.tails[i] = tail
		}
		d.lap = spread{}
	}
	tail, all, newer := d.tails[d.next], float64(len(d.slots)), float64(d.next)
	apart := d.lap.mean - tail.mean
	return once(d.full, math.Sqrt((tail.squares+d.lap.squares+newer*(all-newer)/all*apart*apart)/all))
}

// Delay gives each value back later. Unlike the indicators it takes NaN too.
type Delay struct{ ring }

// NewDelay returns a delay by so many values.
func NewDelay(period int) *Delay { return &Delay{newRing(period)} }

// Add takes the next value.
func (d *Delay) Add(x float64) float64 {
	old := once(d.full, d.slots[d.next])
	d.put(x)
	return old
}
