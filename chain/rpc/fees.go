package rpc

import "zqagent/trade"

const (
	// Nodes take a replacement only if both of its fees rise by a tenth.
	replaceBps = 11_000
	repriceBps = 12_500
	// cancelShareBps and buyShareBps of the exits' cap are the most that a cancel
	// and a buy may offer, so that each leaves room to be replaced by the next.
	cancelShareBps        = 9_000
	buyShareBps           = 8_000
	doubleBps, tenfoldBps = 20_000, 100_000
	// spikeBps of the base fee leaves a first offer room to be replaced three times.
	spikeBps = 40_000
)

// Fees is the price offered for one unit of gas, in Ether.
type Fees struct {
	Tip, Cap trade.Amount
	// CapMin, if set, lets a key that cannot afford Cap offer what it can, down to this.
	CapMin trade.Amount
}

func larger(a, b trade.Amount) trade.Amount {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}

func (f Fees) within(ceiling trade.Amount) Fees {
	f.Cap = f.Cap.Min(ceiling)
	f.Tip = f.Tip.Min(f.Cap)
	return f
}

// FeeCeiling is the most that an order, or with nil a cancel, may offer.
func FeeCeiling(order *trade.Order, maxFee, exitMaxFee trade.Amount) trade.Amount {
	switch {
	case order == nil:
		return exitMaxFee.MulBpsDown(cancelShareBps)
	case order.Action != trade.Sell:
		return maxFee.Min(exitMaxFee.MulBpsDown(buyShareBps))
	}
	return exitMaxFee
}

// SpikeCeiling lifts a usual ceiling as far as the base fee calls for. It follows only the
// base fee, so a node that calls every offer too low cannot drive the tip up with it.
func SpikeCeiling(usual, baseFee trade.Amount) trade.Amount {
	return larger(usual, baseFee.MulBpsUp(spikeBps))
}

// GoingFees lets the base fee double before the transaction is priced out. The tip
// is never zero, which private endpoints refuse.
func GoingFees(baseFee, tip, ceiling trade.Amount) Fees {
	tip = larger(tip, trade.Ether.Int(1))
	return Fees{Tip: tip, Cap: baseFee.MulBpsUp(doubleBps).Add(tip), CapMin: baseFee.Add(tip)}.within(ceiling)
}

// ReplacementFees returns fees that follow the market and outbid every earlier offer,
// or false if the ceiling leaves no room for that.
func ReplacementFees(going Fees, ceiling trade.Amount, earlier ...Fees) (Fees, bool) {
	var best Fees
	for _, offer := range earlier {
		best = Fees{Tip: larger(best.Tip, offer.Tip), Cap: larger(best.Cap, offer.Cap)}
	}
	fees := Fees{
		Tip:    larger(going.Tip, best.Tip.MulBpsUp(repriceBps)),
		Cap:    larger(going.Cap, best.Cap.MulBpsUp(repriceBps)),
		CapMin: larger(going.CapMin, best.Cap.MulBpsUp(replaceBps)),
	}.within(ceiling)
	return fees, fees.Tip.Cmp(best.Tip.MulBpsUp(replaceBps)) >= 0 && fees.Cap.Cmp(best.Cap.MulBpsUp(replaceBps)) >= 0
}

// GenerousFees reports whether an offer is so far above the market that its fee
// cannot be what holds it up.
func GenerousFees(offer, going Fees, baseFee trade.Amount) bool {
	return offer.Cap.Cmp(going.Cap) >= 0 && offer.Tip.Cmp(larger(going.Tip.MulBpsUp(tenfoldBps), baseFee)) >= 0
}

// EscalatedFees answers a node that calls an offer underpriced. What holds the nonce
// is then unknown, so the steps are large. It returns false at the ceiling.
func EscalatedFees(last Fees, ceiling trade.Amount) (Fees, bool) {
	fees := Fees{Tip: last.Tip.MulBpsUp(tenfoldBps), Cap: last.Cap.MulBpsUp(doubleBps)}.within(ceiling)
	return fees, fees.Tip.Cmp(last.Tip) > 0 || fees.Cap.Cmp(last.Cap) > 0
}

// Gwei writes a fee as people quote it.
func Gwei(fee trade.Amount) string {
	return trade.Currency{Symbol: "gwei", Decimals: 9}.Units(fee.Units()).String()
}
