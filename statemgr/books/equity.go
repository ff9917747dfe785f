package books

import (
	"cmp"
	"errors"
	"slices"

	"zqagent/trade"
)

// Equity follows the wallet with open positions at market, for the protections.
type Equity struct {
	Curve Curve `json:"curve"`
	// Profit is all profit so far at the last valuation, in the base. The curve
	// follows its changes, so deposits and withdrawals do not move it.
	Profit float64 `json:"profit"`
	// Valued is false until there is a valuation that the next can be compared with.
	Valued bool `json:"valued"`
	// LockedDay is the last UTC day whose loss set a lock, so that one which is lifted stays
	// lifted.
	LockedDay int64 `json:"locked_day"`
}

// Value moves the curve to a valuation at market. One at midnight ends the day before.
func (e *Equity) Value(at int64, profit, equity float64) {
	if e.Valued {
		e.Curve.Add(at-1, profit-e.Profit, equity)
	}
	e.Profit, e.Valued = profit, true
}

// ProfitAt returns all profit so far, with provisional fills and with open
// positions at the given prices, and the equity that it is part of.
func (s *State) ProfitAt(price func(*trade.Position) float64) (profit, equity float64) {
	profit, equity = s.Performance.Profit.Float(), s.Holding(s.Identity.Base.Currency).Float()
	for _, e := range s.Ledger.Provisional() {
		var change Performance
		change.count(&e, +1)
		profit += change.Profit.Float()
	}
	var few [8]*trade.Position
	positions := few[:0]
	for _, p := range s.Positions {
		positions = append(positions, p)
	}
	// In order, so that the sums round alike every time.
	slices.SortFunc(positions, func(a, b *trade.Position) int { return cmp.Compare(a.Token.Symbol, b.Token.Symbol) })
	for _, p := range positions {
		now := price(p)
		profit, equity = profit+p.Profit(now), equity+p.Quantity.Float()*now
	}
	return profit, equity
}

// Valued moves the equity curve to a valuation at market.
type Valued struct {
	Time   int64   `json:"time"`
	Profit float64 `json:"profit"`
	Equity float64 `json:"equity"`
}

func (e *Valued) reduce(s *State, out *Commit) error {
	if !finite(e.Profit, e.Equity) {
		return errors.New("a valuation must be a number")
	}
	s.Equity.Value(e.Time, e.Profit, e.Equity)
	out.changed |= chEquity
	return nil
}

func checkEquity(s *State) error {
	if c := &s.Equity.Curve; c.Growth < growthMin || c.Peak < growthMin || c.DayStart < growthMin {
		return errors.New("more than everything was lost")
	}
	return nil
}
