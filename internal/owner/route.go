package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"zqagent/chain"
	"zqagent/contracts"
	"zqagent/internal/ethcall"
	"zqagent/internal/lists"
	"zqagent/trade"
)

const (
	bpsWhole = 10_000
	// feeV2 is Uniswap V2's fee, in millionths like V3's tiers.
	feeV2 = 3000
)

var feeTiers = []int{100, 500, 3000, 10_000}

// route is the pool in which a token trades against the base.
type route struct {
	kind   uint8
	router common.Address
	fee    int // V3's tier; 0 is V2
}

func (r route) millionths() int {
	if r.fee == 0 {
		return feeV2
	}
	return r.fee
}

func (r route) feeBpsUp() int { return (r.millionths() + 99) / 100 }

func (r route) String() string {
	version := "V3"
	if r.fee == 0 {
		version = "V2"
	}
	return fmt.Sprintf("Uniswap %s's %s%% pool", version, decimal.New(int64(r.millionths()), -4))
}

func percent(bps int) string { return decimal.New(int64(bps), -2).String() + "%" }

func (d *Desk) quote(ctx context.Context, r route, in, out trade.Token, amount trade.Amount) (trade.Amount, error) {
	quoted := chain.Route{Quoter: r.router}
	if r.fee != 0 {
		quoted = chain.Route{Quoter: d.Network.V3Quoter, V3FeeTier: uint32(r.fee)}
	}
	return d.Client.Quote(ctx, quoted, in, out, amount)
}

// routes returns every route that the network offers, or the one with a chosen tier.
func (d *Desk) routes(ctx context.Context, tier *int) (routes []route, err error) {
	if router := d.Network.V2Router; router != noAddress {
		routes = append(routes, route{contracts.RouteV2, router, 0})
	}
	if router := d.Network.V3Router; router != noAddress && d.Network.V3Quoter != noAddress {
		if err := d.requireContract(ctx, router, "chain.v3_router"); err != nil {
			return nil, err
		}
		// The two routers take different arguments. Only the second also knows V2.
		second := ethcall.New(router, "factoryV2")
		if err := d.read(ctx, second); err != nil {
			return nil, err
		}
		kind, tiers := contracts.RouteV3SwapRouter, feeTiers
		if second.Gave(1) {
			kind = contracts.RouteV3SwapRouter02
		}
		if tier != nil && *tier != 0 {
			tiers = []int{*tier}
		}
		for _, fee := range tiers {
			routes = append(routes, route{kind, router, fee})
		}
	}
	return slices.DeleteFunc(routes, func(r route) bool { return tier != nil && r.fee != *tier }), nil
}

// offer is what a route would do with one stake.
type offer struct {
	route  route
	bought trade.Amount
	back   trade.Amount // for selling what was bought
}

// errNoPool means that no pool can trade a token at a fair price.
var errNoPool = errors.New("no pool")

// pickRoute quotes a stake there and back in every pool, and lists the token with
// the one that returns most. Going both ways cancels a pool's passing price, which
// one quote would mistake for cheapness, and leaves its fee and its depth.
func (v *vault) pickRoute(ctx context.Context, l *listing, tier *int) (why string, err error) {
	stake, err := v.stake()
	if err != nil {
		return "", err
	}
	offers, err := v.offers(ctx, l.Token, stake, tier)
	if err != nil {
		return "", err
	}
	if len(offers) == 0 {
		return "", refusef("%w quotes %s of %s; check the token's address, the fee tier and the routers under chain", errNoPool, stake, l.Symbol)
	}
	fair, err := v.fairAmount(ctx, *l, stake)
	if err != nil {
		return "", err
	}
	quotes := lists.Map(offers, func(o offer) string { return fmt.Sprintf("%s in %s", o.back, o.route) })
	why = fmt.Sprintf("Buying %s for %s and selling it again returns %s.", l.Symbol, stake, strings.Join(quotes, "; "))
	if fair.IsZero() {
		why += " A feed is not fresh, so the pools' prices were not compared with it."
	}
	i := slices.IndexFunc(offers, func(o offer) bool { return o.usable(stake, fair) })
	if i < 0 && tier == nil {
		return "", refusef("%w trades %s of %s within %s of its feed's price, so the vault would refuse its swaps; check the token's feed, or name a pool with `vault token add %[3]s --fee-tier`",
			errNoPool, stake, l.Symbol, percent(contracts.DefaultToleranceBps))
	}
	if i < 0 {
		why += fmt.Sprintf(" That pool is more than %s from the feed's price, so the vault may refuse its swaps.", percent(contracts.DefaultToleranceBps))
	}
	l.route = offers[max(i, 0)].route
	return why, nil
}

// offers returns the routes that quote both ways, the best first.
func (v *vault) offers(ctx context.Context, token trade.Token, stake trade.Amount, tier *int) (offers []offer, err error) {
	routes, err := v.routes(ctx, tier)
	if err != nil {
		return nil, err
	}
	for _, r := range routes {
		o := offer{route: r}
		o.bought, err = v.quote(ctx, r, v.base, token, stake)
		if err == nil && !o.bought.IsZero() {
			o.back, err = v.quote(ctx, r, token, v.base, o.bought)
		}
		if err != nil {
			return nil, err
		}
		if !o.back.IsZero() {
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return b.back.Cmp(a.back) })
	return offers, nil
}

// fairAmount is what the stake buys at the feeds' prices, or zero unless both are fresh.
func (v *vault) fairAmount(ctx context.Context, l listing, stake trade.Amount) (trade.Amount, error) {
	prices, err := v.prices(ctx, v.baseFeed, l.feed)
	base, token := prices[0], prices[1]
	if err != nil || base.trouble != "" || token.trouble != "" {
		return trade.Amount{}, err
	}
	return stake.ConvertUp(base.usd, l.Currency, token.usd), nil
}

// usable reports whether both swaps would pass the default tolerance.
func (o offer) usable(stake, fair trade.Amount) bool {
	const kept = bpsWhole - contracts.DefaultToleranceBps
	if fair.IsZero() {
		return o.back.Cmp(stake.MulBpsUp(kept).MulBpsUp(kept)) >= 0
	}
	return o.bought.Cmp(fair.MulBpsUp(kept)) >= 0 && o.back.Cmp(stake.ShareDown(o.bought, fair).MulBpsUp(kept)) >= 0
}
