package backtest

// Pool prices the swaps of a backtest.
type Pool struct {
	// Kept is the share of a swap's value that is left after the fee and the fixed slippage.
	Kept float64
	// DepthUSD is the value of both sides of a constant-product pool. With 0 no order moves the price.
	DepthUSD float64
}

// Pool returns the pool that charges these costs.
func (c Costs) Pool() Pool { return Pool{(1 - c.FeePct/100) * (1 - c.SlippagePct/100), c.PoolDepthUSD} }

// Out returns the market value of what a swap gives for a value that goes in. Both are
// in the base, of which one is worth baseUSD.
func (p Pool) Out(in, baseUSD float64) float64 { return in * p.share(in, baseUSD) }

// In is the inverse of Out.
func (p Pool) In(out, baseUSD float64) float64 {
	if p.DepthUSD == 0 {
		return out / p.Kept
	}
	return out / (p.Kept - 2*out*baseUSD/p.DepthUSD)
}

// Bought returns how many tokens a value buys at a price.
func (p Pool) Bought(value, price, baseUSD float64) float64 { return p.Out(value, baseUSD) / price }

// Sold returns what a quantity fetches at a price.
func (p Pool) Sold(quantity, price, baseUSD float64) float64 {
	return quantity * p.share(quantity*price, baseUSD) * price
}

// PriceFor returns the price that a buy of some value pays, the fixed costs aside. It
// is 0 for a pool without a depth, as it is where a real pool gives no quote.
func (p Pool) PriceFor(value, price, baseUSD float64) float64 {
	if p.DepthUSD == 0 {
		return 0
	}
	return price * p.Kept / p.share(value, baseUSD)
}

func (p Pool) share(value, baseUSD float64) float64 {
	if p.DepthUSD == 0 {
		return p.Kept
	}
	return p.Kept / (1 + 2*value*baseUSD/p.DepthUSD)
}
