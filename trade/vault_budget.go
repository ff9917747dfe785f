package trade

// Deviations are how far the market may move before a token's feed and the base's update, as fractions.
type Deviations struct{ Token, Base float64 }

// LossBudget is how much the swaps under one grant may lose, and have been charged. Both are in USD.
type LossBudget struct {
	Limit Amount `json:"limit"`
	Spent Amount `json:"spent"`
}

// Exists reports whether the vault has a budget at all.
func (b LossBudget) Exists() bool { return b.Limit.Currency() == USD }

// Left is what buys can still be charged.
func (b LossBudget) Left() Amount { return b.Limit.Sub(b.Spent.Min(b.Limit)) }

// Used is the part that is spent. Sales are never refused, so it can be over 1.
func (b LossBudget) Used() float64 {
	if b.Limit.IsZero() {
		return float64(b.Spent.Sign())
	}
	return b.Spent.Float() / b.Limit.Float()
}
