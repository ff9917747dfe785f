package route

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

const (
	// depthProbeUSDMin is the least order by which a depth is measured. A smaller one
	// moves a deep pool by less than its quote is rounded.
	depthProbeUSDMin = 10_000
	// depthUSDMax is the most that backtest.pools takes.
	depthUSDMax = 1e12
)

// MeasureDepths quotes a large buy and a tenth of it on each token's best route, in one more call.
func (r *Report) MeasureDepths(ctx context.Context, client *rpc.Client) error {
	baseUSD := r.base.USD.Float()
	if baseUSD == 0 {
		return nil
	}
	s := &surveyor{Report: r, reader: rpc.Reader{Client: client, Multicall: true}}
	var routed []*Finding
	var calls []*rpc.Call
	var sizes []trade.Amount
	for _, f := range r.Findings {
		if len(f.Offers) == 0 {
			continue
		}
		// A quote that runs a pool dry is slow, so a thin one gets a smaller probe.
		size := max(r.Stake.Float(), min(depthProbeUSDMin/baseUSD, f.Best.side(r.Stake)/10))
		large, small := r.base.Approximate(size), r.base.Approximate(size/10)
		routed, sizes = append(routed, f), append(sizes, large, small)
		calls = append(calls, s.quoteCall(f.Best.Route, large), s.quoteCall(f.Best.Route, small))
	}
	if err := s.reader.Read(ctx, rpc.Latest, nil, rpc.Bundles(calls, rpc.BundleQuotesMax)...); err != nil {
		return err
	}
	for i, f := range routed {
		price := func(quote int) float64 {
			return sizes[quote].Float() / f.Units(f.Best.Route.Quoted(calls[quote])).Float()
		}
		// In a pool of constant product the price rises in a line, and doubles at one side's value.
		slope := (price(2*i) - price(2*i+1)) / (sizes[2*i].Float() - sizes[2*i+1].Float())
		if side := price(2*i+1)/slope - sizes[2*i+1].Float(); side > 0 {
			f.DepthUSD = min(2*side*baseUSD, depthUSDMax)
		}
	}
	return nil
}

// side is the value, in the base, of one side of a pool in which the stake would have the offer's impact.
func (o Offer) side(stake trade.Amount) float64 {
	return 2 * stake.Float() * (1 - o.Fees - o.Impact) / o.Impact
}

// twoDigits rounds a depth, which changes from hour to hour.
func twoDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 1, 64), 64)
	return math.Ceil(rounded)
}

// writePools writes the measured pools as settings.
func (t Table) writePools(w io.Writer) {
	heading := "\nTo have backtests trade in these pools, add this to your settings:\n\nbacktest:\n  pools:\n"
	for _, row := range t.Tokens {
		if row.DepthUSD > 0 {
			fmt.Fprintf(w, "%s    - {symbol: %q, depth_usd: %.0f, fee_pct: %g}\n",
				heading, row.Symbol, row.DepthUSD, row.FeePct)
			heading = ""
		}
	}
}
