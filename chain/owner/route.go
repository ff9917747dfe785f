package owner

import (
	"cmp"
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/shopspring/decimal"

	"zqagent/chain/route"
	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/trade"
)

const bpsWhole = 10_000

func percent(bps int) string { return decimal.New(int64(bps), -2).String() + "%" }

func feeBpsUp(r route.Route) int { return (r.Millionths() + 99) / 100 }

// name returns a token's symbol in the settings or the vault's list, and otherwise its address.
func (v *vault) name(address common.Address) string {
	known, _ := v.configured(address)
	listed, _ := v.listed(address)
	return cmp.Or(known.Symbol, listed.Symbol, address.Hex())
}

// readPaths asks the listings' adapters for their paths. Until then such a listing's
// route is one pool with the fees of all, which serves whatever does not quote or name it.
func (v *vault) readPaths(ctx context.Context) error {
	paths := map[int]*rpc.Call{}
	var calls []*rpc.Call
	for i, l := range v.listings {
		if l.kind != contracts.RouteV2 && l.router != v.Network.V3Router {
			paths[i] = route.PathCall(l.router)
			calls = append(calls, paths[i])
		}
	}
	err := v.read(ctx, calls...)
	for i, call := range paths {
		if path, isAdapter := route.OfAdapter(call, v.base.Address, v.listings[i].Address); isAdapter {
			v.listings[i].route = path
		}
	}
	return err
}

// quoteSale returns what a listing's route pays for an amount of its token, which may be nothing.
func (v *vault) quoteSale(ctx context.Context, l listing, amount trade.Amount) (trade.Amount, error) {
	quoter := v.Network.V3Quoter
	if l.route.V2() {
		quoter = l.router
	}
	quote := l.route.Reverse().QuoteCall(quoter, amount.Units())
	err := v.read(ctx, quote)
	return v.base.Units(l.route.Quoted(quote)), err
}

// planRouter gives a listing the contract through which the vault takes its route.
// For several pools that is an adapter, whose deployment joins the plan if need be.
func (v *vault) planRouter(ctx context.Context, p *Plan, report *route.Report, l *listing) (err error) {
	switch old, _ := v.listed(l.Address); {
	case l.route.V2():
		l.kind, l.router = contracts.RouteV2, v.Network.V2Router
	case !l.route.NeedsAdapter():
		l.kind, l.router = report.V3Kind, v.Network.V3Router
	case old.route == l.route:
		l.kind, l.router = old.kind, old.router
	default:
		l.kind = contracts.RouteV3SwapRouter02
		l.router, err = v.planAdapter(ctx, p, report, l.route)
	}
	return err
}

// planAdapter finds an adapter for a route, or adds the call that makes one. Through
// the deployment proxy its address follows from its code and path, so one that anybody
// has made serves every vault.
func (v *vault) planAdapter(
	ctx context.Context, p *Plan, report *route.Report, path route.Route,
) (common.Address, error) {
	var creation creation
	proxied, err := v.exists(ctx, deployer)
	switch code := path.AdapterCode(report.V3Factory); {
	case err != nil:
	case proxied:
		creation, err = v.throughDeployer(ctx, code)
	default:
		creation, err = v.searchAdapter(ctx, code, path, v.ownTransactions(p))
	}
	if err == nil && !creation.exists {
		step := p.add(creation.to, creation.data,
			"Deploy at %s an adapter, which has no owner and swaps only along %s",
			creation.address, path.Text(report.Name))
		step.Prepares, step.standsAlone, step.foldable, step.codeBytes = true, true, proxied, len(creation.data)
	}
	return creation.address, err
}

// searchAdapter looks among the contracts that the owner's last transactions made.
// Finding none, it plans one to follow so many other transactions.
func (v *vault) searchAdapter(ctx context.Context, code []byte, path route.Route, after int) (creation, error) {
	earlier, next, err := v.ownersContracts(ctx)
	if err != nil {
		return creation{}, err
	}
	var calls []*rpc.Call
	for _, address := range earlier {
		calls = append(calls, route.PathCall(address))
	}
	err = v.read(ctx, calls...)
	i := slices.IndexFunc(calls, func(c *rpc.Call) bool {
		found, isAdapter := route.OfAdapter(c, path.From, path.To())
		return isAdapter && found == path
	})
	if i >= 0 {
		return creation{address: earlier[i], exists: true}, nil
	}
	return creation{address: crypto.CreateAddress(v.Owner, next+uint64(after)), data: code}, err
}
