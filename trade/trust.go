package trade

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// WildGap is how much more than a feed's price the pool must pay, as a fraction, for the
// feed to count as wrong and not just as early.
const WildGap = 0.10

var dollarSymbols = []string{
	"USD", "USDC", "USDC.E", "USDBC", "USDT", "USDT0", "DAI", "USDS", "PYUSD", "USDE", "GHO", "LUSD", "FRAX",
}

// IsDollar reports whether a symbol names a token that is meant to be worth $1.
func IsDollar(symbol string) bool {
	return slices.ContainsFunc(dollarSymbols, func(dollar string) bool { return strings.EqualFold(dollar, symbol) })
}

// Trust says when a price can be trusted. A zero limit is off.
type Trust struct {
	// MaxPoolGapBps is how far the pool may stand from the feeds.
	MaxPoolGapBps int
	// MaxDepegPct is how far the base may stand from $1. It is 0 for a base that is no dollar.
	MaxDepegPct float64
}

// OffPeg reports whether a dollar base has lost its peg at this price. 0 is no price.
func (r Trust) OffPeg(baseUSD float64) bool {
	const rounding = 1e-9 // so that $0.98 is within 2%
	return r.MaxDepegPct > 0 && baseUSD > 0 && 100*math.Abs(baseUSD-1) > r.MaxDepegPct+rounding
}

// Disputes reports whether a token's pool contradicts its feeds. One without a quote does not.
func (r Trust) Disputes(t *TokenState) bool {
	return r.MaxPoolGapBps > 0 && t.PricedFor(Sell) && t.PoolGap()*10_000 > float64(r.MaxPoolGapBps)
}

// PoolGap is how far the pool's own price is from the feeds', as a fraction, or 0 if either is unknown.
func (t *TokenState) PoolGap() float64 {
	if t.SpotPrice <= 0 || t.Price <= 0 {
		return 0
	}
	return math.Abs(t.SpotPrice/t.Price - 1)
}

// FeedFarBelowPool reports whether a sale goes by the feeds, and the pool stands over WildGap above them.
func (t *TokenState) FeedFarBelowPool() bool {
	return t.PricedFor(Sell) && t.SpotPrice > t.Price*(1+WildGap)
}

// Trusted reports whether the token's price may move equity, locks, peaks and lessons.
func (t *TokenState) Trusted() bool { return t.Stale == "" && t.Doubt == "" }

// Judge marks the prices that cannot be trusted.
func (l *ChainState) Judge(trust Trust) {
	l.Trust, l.OffPeg = trust, ""
	if trust.MaxDepegPct > 0 && trust.OffPeg(l.BaseUSD.Float()) {
		l.OffPeg = fmt.Sprintf("the base is off its peg: its feed says $%.4f, "+
			"more than trading.max_depeg_pct of %g%% from $1", l.BaseUSD.Float(), trust.MaxDepegPct)
	}
	for i := range l.Tokens {
		t := &l.Tokens[i]
		if t.Doubt = l.OffPeg; t.Doubt == "" && trust.Disputes(t) {
			t.Doubt = fmt.Sprintf("the pool's price of %s is %.2f%% from the oracle's, above max_pool_gap_bps of %d",
				t.Token.Symbol, 100*t.PoolGap(), trust.MaxPoolGapBps)
		}
	}
}

// BeatsByFar reports whether a swap got a price over WildGap better than the market's is said to be.
func (f *Fill) BeatsByFar(market float64) bool {
	paid := f.Price()
	if f.Action == Buy {
		return paid > 0 && market > paid*(1+WildGap)
	}
	return paid > market*(1+WildGap)
}
