package market

import "math"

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
