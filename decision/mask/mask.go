// Package mask hides from a model which stretch of history a backtest plays.
package mask

import (
	"cmp"
	"fmt"
	"slices"

	"zqagent/internal/plain"
)

// Level is what each token's last close, and the equity, are scaled to.
const Level = 100

// Mask renames tokens, rescales prices and amounts, and turns dates into ages, alike
// in a decision's prompt and its tools. A nil Mask changes nothing.
type Mask struct {
	// Symbols are those that it renames, in the order that numbers them.
	Symbols []string

	now    int64
	equity float64
	closes map[string]float64
}

// New returns the mask of one decision. The first symbol becomes TOKEN, and the others
// OTHER1, OTHER2 and so on, by their places. closes has each token's last close.
func New(now int64, equity float64, symbols []string, closes map[string]float64) *Mask {
	return &Mask{Symbols: symbols, now: now, equity: equity, closes: closes}
}

// Name returns what a token is called.
func (m *Mask) Name(symbol string) string {
	if m == nil {
		return symbol
	}
	switch i := slices.Index(m.Symbols, symbol); i {
	case 0:
		return "TOKEN"
	case -1:
		return "OTHER"
	default:
		return fmt.Sprint("OTHER", i)
	}
}

// Compare orders symbols by what they are called, so that not even a list's order tells their names.
func (m *Mask) Compare(a, b string) int {
	return cmp.Or(cmp.Compare(m.Name(a), m.Name(b)), cmp.Compare(a, b))
}

// Base returns what the base is called.
func (m *Mask) Base(symbol string) string {
	if m == nil {
		return symbol
	}
	return "CASH"
}

// PriceScale returns what a token's prices are multiplied by: 0 where its close is not known.
func (m *Mask) PriceScale(symbol string) float64 {
	if m == nil {
		return 1
	}
	return scaleTo(m.closes[symbol])
}

// MoneyScale returns what amounts of the base are multiplied by.
func (m *Mask) MoneyScale() float64 {
	if m == nil {
		return 1
	}
	return scaleTo(m.equity)
}

// QuantityScale returns what amounts of a token are multiplied by, so that a quantity
// times its price is still its value.
func (m *Mask) QuantityScale(symbol string) float64 {
	if m == nil {
		return 1
	}
	return m.MoneyScale() * m.closes[symbol] / Level
}

func scaleTo(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return Level / x
}

// When writes a time: its date, or how long ago it was.
func (m *Mask) When(at int64) string {
	if m == nil {
		return plain.Stamp(at)
	}
	return plain.Span(m.now-at) + " ago"
}
