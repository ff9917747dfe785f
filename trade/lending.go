package trade

import "math"

const secondsPerYear = 365 * 24 * 60 * 60

// Lending is how savings earn on paper: in a dry run, a backtest and a search alike.
type Lending struct {
	// RatePct is a year's, compounded.
	RatePct float64
	// BufferPct of equity stays in the plain base, and earns nothing.
	BufferPct float64
}

// Lent is the part of the cash that earns.
func (l Lending) Lent(cash, equity float64) float64 { return max(0, cash-l.BufferPct/100*equity) }

// Yield is what one unit earns in so many seconds.
func (l Lending) Yield(seconds int64) float64 {
	return math.Expm1(math.Log1p(l.RatePct/100) * float64(seconds) / secondsPerYear)
}
