package market

import "math"

// ema is an exponential average that starts from the plain mean of its first
// period, as TA-Lib's does.
type ema struct {
	period, seen int
	value        float64
}

func (e *ema) add(x float64) {
	if e.seen < e.period {
		e.seen++
		e.value += (x - e.value) / float64(e.seen)
		return
	}
	e.value += (x - e.value) * 2 / float64(e.period+1)
}

// rsi is Wilder's relative strength index, fed with changes in price.
type rsi struct {
	period, seen int
	gain, loss   float64
}

func (r *rsi) add(change float64) {
	r.seen = min(r.seen+1, r.period)
	r.gain += (max(change, 0) - r.gain) / float64(r.seen)
	r.loss += (max(-change, 0) - r.loss) / float64(r.seen)
}

// value is 50 for a price that has never moved, where TA-Lib says 0: a flat
// market is not oversold.
func (r *rsi) value() float64 {
	if r.gain+r.loss == 0 {
		return 50
	}
	return 100 * r.gain / (r.gain + r.loss)
}

// window keeps the population standard deviation of its latest values.
type window struct {
	values       []float64 // a ring, once it has reached its capacity
	next         int
	sum, squares float64
}

func newWindow(size int) window { return window{values: make([]float64, 0, size)} }

func (w *window) add(x float64) {
	w.sum += x
	w.squares += x * x
	if len(w.values) < cap(w.values) {
		w.values = append(w.values, x)
		return
	}
	old := w.values[w.next]
	w.sum -= old
	w.squares -= old * old
	w.values[w.next] = x
	w.next++
	if w.next == len(w.values) {
		// Summing afresh once a lap keeps rounding errors from piling up.
		w.next, w.sum, w.squares = 0, 0, 0
		for _, v := range w.values {
			w.sum += v
			w.squares += v * v
		}
	}
}

func (w *window) deviation() float64 {
	n := float64(len(w.values))
	if n == 0 {
		return 0
	}
	mean := w.sum / n
	return math.Sqrt(max(0, w.squares/n-mean*mean))
}
