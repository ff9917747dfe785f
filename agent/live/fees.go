package live

import (
	"zqagent/chain"
	"zqagent/internal/books"
	"zqagent/trade"
)

// Nodes take a replacement only if both fee fields rise by a tenth.
const (
	replaceBps = 11_000
	repriceBps = 12_500
	// cancelShareBps and buyShareBps of the exits' cap are the most that a cancel
	// and a buy may offer, so that each leaves room to be replaced by the next.
	cancelShareBps = 9_000
	buyShareBps    = 8_000
	// generousTipBps of the going tip is where waiting stops raising it.
	generousTipBps = 100_000
)

var wei = trade.Ether.Int(1)

func larger(a, b trade.Amount) trade.Amount {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}

// ceiling is the most that an order, or with nil a cancel, may pay for gas.
func (v *Venue) ceiling(order *trade.Order) trade.Amount {
	switch {
	case order == nil:
		return v.opts.ExitMaxFee.MulBpsDown(cancelShareBps)
	case order.Action == trade.Buy:
		return v.opts.MaxFee.Min(v.opts.ExitMaxFee.MulBpsDown(buyShareBps))
	}
	return v.opts.ExitMaxFee
}

func within(fees chain.Fees, ceiling trade.Amount) chain.Fees {
	fees.Cap = fees.Cap.Min(ceiling)
	fees.Tip = fees.Tip.Min(fees.Cap)
	return fees
}

// goingFees lets the base fee double before the transaction is priced out. The
// tip is never zero, which private endpoints refuse.
func goingFees(account *trade.Account, ceiling trade.Amount) chain.Fees {
	tip := larger(account.Tip, wei)
	return within(chain.Fees{Tip: tip, Cap: account.BaseFee.MulBpsUp(20_000).Add(tip), CapMin: account.BaseFee.Add(tip)}, ceiling)
}

// replacementFees returns fees that follow the market and outbid every earlier
// attempt that a node may hold, or false if the ceiling leaves no room for that.
func (v *Venue) replacementFees(account *trade.Account, f *books.Flight, ceiling trade.Amount) (chain.Fees, bool) {
	var best chain.Fees
	for _, attempt := range f.Attempts {
		// One that came back from the books has lost its bytes, and one that no
		// node took would drive fees up for nothing. A node that has either says so.
		if len(attempt.Raw) > 0 && !v.untaken[attempt.Hash] {
			best = chain.Fees{Tip: larger(best.Tip, attempt.Tip), Cap: larger(best.Cap, attempt.FeeCap)}
		}
	}
	going := goingFees(account, ceiling)
	fees := within(chain.Fees{
		Tip:    larger(going.Tip, best.Tip.MulBpsUp(repriceBps)),
		Cap:    larger(going.Cap, best.Cap.MulBpsUp(repriceBps)),
		CapMin: larger(going.CapMin, best.Cap.MulBpsUp(replaceBps)),
	}, ceiling)
	return fees, fees.Tip.Cmp(best.Tip.MulBpsUp(replaceBps)) >= 0 && fees.Cap.Cmp(best.Cap.MulBpsUp(replaceBps)) >= 0
}

// generous reports whether an attempt offers so much more than the market asks
// that its fee cannot be what holds it up.
func generous(attempt *books.Attempt, account *trade.Account, going chain.Fees) bool {
	return attempt.FeeCap.Cmp(going.Cap) >= 0 && attempt.Tip.Cmp(larger(going.Tip.MulBpsUp(generousTipBps), account.BaseFee)) >= 0
}

// escalatedFees answers a node that calls an attempt underpriced. What holds
// the nonce is then unknown, so the steps are large. It returns false at the ceiling.
func escalatedFees(last *books.Attempt, ceiling trade.Amount) (chain.Fees, bool) {
	fees := within(chain.Fees{Tip: last.Tip.MulBpsUp(100_000), Cap: last.FeeCap.MulBpsUp(20_000)}, ceiling)
	return fees, fees.Tip.Cmp(last.Tip) > 0 || fees.Cap.Cmp(last.FeeCap) > 0
}

func gwei(fee trade.Amount) string {
	return trade.Currency{Symbol: "gwei", Decimals: 9}.Units(fee.Units()).String()
}
