package route

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/contracts"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// keptBps is what a swap must return of the feeds' price to pass the default tolerance.
const keptBps = 10_000 - contracts.DefaultToleranceBps

const (
	// slicesMax is the most slices into which a buy may be cut for its route to be usable.
	slicesMax = 60
	// smallerBuys is the remedy for a pool that is too thin.
	smallerBuys = "lower trading.stake_amount or the strategy's size"
)

// Offer is what a route would do with one stake. Its fractions are of the stake.
type Offer struct {
	Route  Route
	Bought trade.Amount
	Back   trade.Amount // for selling what was bought
	// Fees, Impact and Gas are each for both swaps together.
	Fees, Impact, Gas float64
	// Gap is how far the pools' price is above the feeds', where that is known.
	Gap float64
	// Usable is set when both swaps would pass the default tolerance, whole or in slices.
	Usable bool
}

// Cost is all that buying and at once selling again would take.
func (o Offer) Cost() float64 { return o.Fees + o.Impact + o.Gas }

// quoteRoutes quotes a stake there and back at one block. Going both ways cancels a
// pool's passing price, which one quote would mistake for cheapness, and leaves its
// fee and its depth.
func (s *surveyor) quoteRoutes(ctx context.Context) error {
	gas, err := s.readGas(ctx)
	if err != nil {
		return err
	}
	var head rpc.Header
	err = rpc.AtHead(ctx, s.reader.Client.Head, func(at rpc.Header) error {
		head = at
		return s.quoteAt(ctx, rpc.Pinned(at.Hash))
	})
	if err != nil {
		return err
	}
	gas.price.Add(gas.price, cmp.Or(head.BaseFee, new(hexutil.Big)).ToInt())
	s.base.date(int64(head.Time))
	for _, f := range s.tokens() {
		f.date(int64(head.Time))
		s.judgeOffers(f, gas)
	}
	return nil
}

func (a *Asset) date(now int64) {
	a.Stale = a.Feed.Stale(a.round, now)
	if !a.USD.IsZero() {
		a.FeedAge = rpc.Seconds(max(0, now-a.round.UpdatedAt))
	}
}

func (s *surveyor) quoteAt(ctx context.Context, block any) error {
	var offers []*Offer
	for _, f := range s.Findings {
		f.Offers = lists.Map(f.routes, func(r Route) Offer { return Offer{Route: r, Bought: f.Zero()} })
		for i := range f.Offers {
			offers = append(offers, &f.Offers[i])
		}
	}
	buys := lists.Map(offers, func(o *Offer) *rpc.Call { return s.quoteCall(o.Route, s.Stake) })
	if err := s.reader.Read(ctx, block, nil, rpc.Bundles(buys, rpc.BundleQuotesMax)...); err != nil {
		return err
	}
	for i, o := range offers {
		o.Bought = o.Bought.Currency().Units(o.Route.Quoted(buys[i]))
	}
	offers = slices.DeleteFunc(offers, func(o *Offer) bool { return o.Bought.IsZero() })
	sales := lists.Map(offers, func(o *Offer) *rpc.Call { return s.quoteCall(o.Route.Reverse(), o.Bought) })
	err := s.reader.Read(ctx, block, nil, rpc.Bundles(sales, rpc.BundleQuotesMax)...)
	for i, o := range offers {
		o.Back = s.base.Units(o.Route.Quoted(sales[i]))
	}
	return err
}

func (s *surveyor) quoteCall(r Route, amount trade.Amount) *rpc.Call {
	if r.V2() {
		return r.QuoteCall(s.network.V2Router, amount.Units())
	}
	return r.QuoteCall(s.network.V3Quoter, amount.Units())
}

// gasPrices is what the chain charges now. Amounts are in wei.
type gasPrices struct {
	slot           rpc.SlotGas
	price, dataFee *big.Int
}

// readGas leaves the base fee out of the price.
func (s *surveyor) readGas(ctx context.Context) (gasPrices, error) {
	slot, err := rpc.ReadSlotGas(ctx, s.reader.Client)
	if err != nil {
		return gasPrices{}, err
	}
	var tip hexutil.Big
	var requests []*rpc.Request
	if s.network.Rollup != configs.RollupArbitrum { // which ignores tips
		requests = append(requests, &rpc.Request{
			Method: "eth_maxPriorityFeePerGas", Into: &tip, Accept: (*rpc.Fault).Unsupported,
		})
	}
	var dataFee []*rpc.Call
	if s.network.Rollup == configs.RollupOptimism {
		dataFee = append(dataFee, rpc.SwapDataFee())
	}
	err = s.reader.Read(ctx, rpc.Latest, requests, dataFee)
	gas := gasPrices{slot, tip.ToInt(), new(big.Int)}
	if len(dataFee) > 0 && dataFee[0].Gave(1) {
		gas.dataFee = dataFee[0].Word(0)
	}
	return gas, err
}

func (g gasPrices) ofSwap(r Route) trade.Amount {
	wei := new(big.Int).SetUint64(g.slot.Swap(len(r.Hops())))
	return trade.Ether.Units(wei.Mul(wei, g.price).Add(wei, g.dataFee))
}

func (s *surveyor) judgeOffers(f *Finding, gas gasPrices) {
	f.Offers = slices.DeleteFunc(f.Offers, func(o Offer) bool { return o.Back.IsZero() })
	var fair trade.Amount // what the stake buys at the feeds' prices
	f.Compared = f.Stale == "" && s.base.Stale == "" && !f.USD.IsZero()
	if f.Compared {
		fair = s.Stake.ConvertUp(s.base.USD, f.Currency, f.USD)
	}
	for i := range f.Offers {
		o := &f.Offers[i]
		o.measure(s.Stake, fair)
		if impact := s.Stake.Float() / o.side(s.Stake); impact > s.sliceImpact && impact <= slicesMax*s.sliceImpact {
			o.Usable = o.Usable || math.Abs(o.Gap)+o.Route.Fee()+s.sliceImpact <= contracts.DefaultToleranceBps/1e4
		}
		if stakeUSD := s.Stake.Float() * s.base.USD.Float(); stakeUSD > 0 {
			o.Gas = 2 * gas.ofSwap(o.Route).Float() * s.ether.USD.Float() / stakeUSD
		}
	}
	slices.SortStableFunc(f.Offers, func(a, b Offer) int { return cmp.Compare(a.Cost(), b.Cost()) })
	if len(f.Offers) == 0 {
		f.refuse(Thin, "no pool holds enough to trade %s of %s; %s, or choose another token",
			s.Stake, f.Symbol, smallerBuys)
		return
	}
	best := slices.IndexFunc(f.Offers, func(o Offer) bool { return o.Usable && math.Abs(o.Gap) <= s.gapMax })
	if best < 0 {
		best = slices.IndexFunc(f.Offers, func(o Offer) bool { return o.Usable })
	}
	f.Best = f.Offers[max(0, best)]
	const tolerancePct = contracts.DefaultToleranceBps / 100
	switch best := f.Best; {
	case best.Usable:
	case math.Abs(best.Gap) < min(best.Impact+best.Fees, tolerancePct/50.0)/2:
		f.refuse(Thin, "no pool is deep and cheap enough for %s of %s: "+
			"buying and selling it again in %s returns %s, so a vault would refuse its swaps; "+
			smallerBuys,
			s.Stake, f.Symbol, best.Route.Describe(s.Name), best.Back)
	default:
		remedy := "check the token's feed and route"
		if s.network.Name == "sepolia" {
			remedy = "nobody keeps Sepolia's pools at real prices, so rehearse with `zqagent devnet`, " +
				"or with a dry run on a real network"
		}
		f.refuse(FarFromFeed, "no pool trades %s of %s within %d%% of its feed's price, "+
			"so a vault would refuse its swaps: the feed says $%s, and the price in %s is $%s; %s",
			s.Stake, f.Symbol, tolerancePct, plain.Number(f.USD.Float()),
			best.Route.Describe(s.Name), plain.Number(f.USD.Float()*(1+best.Gap)), remedy)
	}
}

// measure takes a fair amount of zero for one that is not known.
func (o *Offer) measure(stake, fair trade.Amount) {
	kept, afterFees := o.Back.Float()/stake.Float(), math.Pow(1-o.Route.Fee(), 2)
	o.Fees, o.Impact = 1-afterFees, max(0, afterFees-kept)
	if fair.IsZero() {
		o.Usable = o.Back.Cmp(stake.MulBpsUp(keptBps).MulBpsUp(keptBps)) >= 0
		return
	}
	// The buy paid the pools' own price, their fees, and half of the round trip's impact.
	o.Gap = fair.Float()/o.Bought.Float()*(1-o.Route.Fee())/((1+afterFees/kept)/2) - 1
	o.Usable = o.Bought.Cmp(fair.MulBpsUp(keptBps)) >= 0 &&
		o.Back.Cmp(stake.ShareDown(o.Bought, fair).MulBpsUp(keptBps)) >= 0
}
