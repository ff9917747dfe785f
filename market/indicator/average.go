// Package indicator computes technical indicators one value at a time. Each Add
// returns the indicator's new value, or NaN while it has seen too few. Inputs
// must be finite, and periods at least 1.
package indicator

import "math"

// EMA is an exponential average that starts from the plain mean of its first
// period, as TA-Lib's does.
type EMA struct {
	Period int
	seen   int
	value  float64
}

// NewEMA returns the average over so many values.
func NewEMA(period int) *EMA { return &EMA{Period: period} }

// Add takes the next value.
func (e *EMA) Add(x float64) float64 {
	if e.seen < e.Period {
		e.seen++
		e.value += (x - e.value) / float64(e.seen)
		return once(e.seen == e.Period, e.value)
	}
	e.value += (x - e.value) * 2 / float64(e.Period+1)
	return e.value
}

// Value is the average so far, even before a whole period has passed.
func (e *EMA) Value() float64 { return e.value }

// Wilder is the slower exponential average that RSI and ATR use.
type Wilder struct {
	Period int
	seen   int
	value  float64
}

// NewWilder returns the average over so many values.
func NewWilder(period int) *Wilder { return &Wilder{Period: period} }

// Add takes the next value.
func (w *Wilder) Add(x float64) float64 {
	w.seen = min(w.seen+1, w.Period)
	w.value += (x - w.value) / float64(w.seen)
	return once(w.seen == w.Period, w.value)
}

// WilderSum is the running total that Wilder's directional indicators use. It starts
// as the plain sum of one value fewer than its period, as TA-Lib's does.
type WilderSum struct {
	period, seen int
	total        float64
}

// NewWilderSum returns the total over so many values.
func NewWilderSum(period int) *WilderSum { return &WilderSum{period: period} }

// Add takes the next value.
func (w *WilderSum) Add(x float64) float64 {
	if w.seen = min(w.seen+1, w.period); w.seen == w.period {
		w.total -= w.total / float64(w.period)
	}
	w.total += x
	return once(w.seen == w.period, w.total)
}

// WMA is an average whose weights fall evenly with age. Its cost grows with its period.
type WMA struct{ ring }

// NewWMA returns the average of so many values.
func NewWMA(period int) *WMA { return &WMA{newRing(period)} }

// Add takes the next value.
func (w *WMA) Add(x float64) float64 {
	w.put(x)
	period, distances := len(w.slots), 0.0
	for i := range period { // from the oldest; measured from x, so that a flat price is its own average
		distances += float64(i+1) * (w.slots[(w.next+i)%period] - x)
	}
	return once(w.full, x+distances/float64(period*(period+1)/2))
}

// RSI is Wilder's relative strength index.
type RSI struct {
	gain, loss Wilder
	last       float64
	started    bool
}

// NewRSI returns the index over so many changes.
func NewRSI(period int) *RSI { return &RSI{gain: Wilder{Period: period}, loss: Wilder{Period: period}} }

// Add takes the next value.
func (r *RSI) Add(x float64) float64 {
	if r.started {
		r.gain.Add(max(x-r.last, 0))
		r.loss.Add(max(r.last-x, 0))
	}
	r.last, r.started = x, true
	return once(r.gain.seen == r.gain.Period, r.Value())
}

// Value is the index so far. It is 50 for a price that has never moved, where
// TA-Lib says 0: a flat market is not oversold.
func (r *RSI) Value() float64 {
	if r.gain.value+r.loss.value == 0 {
		return 50
	}
	return 100 * r.gain.value / (r.gain.value + r.loss.value)
}

// MACD is a fast EMA less a slow one.
type MACD struct{ fast, slow EMA }

// NewMACD takes its two periods in either order, as TA-Lib does.
func NewMACD(fast, slow int) *MACD {
	return &MACD{EMA{Period: min(fast, slow)}, EMA{Period: max(fast, slow)}}
}

// Add takes the next value.
func (m *MACD) Add(x float64) float64 {
	slow := m.slow.Add(x)
	// TA-Lib starts the fast average late, so that both have their first value together.
	if m.slow.seen <= m.slow.Period-m.fast.Period {
		return math.NaN()
	}
	return m.fast.Add(x) - slow
}

func once(ready bool, value float64) float64 {
	if !ready {
		return math.NaN()
	}
	return value
}
