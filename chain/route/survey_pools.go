package route

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/internal/lists"
)

// pathsQuotedMax is how many routes of several pools are quoted for a token. Five
// hubs and four tiers make hundreds, so they are first ranked by the pools' state.
const pathsQuotedMax = 6

// keptMin is the least share of a stake that a V3 route must seem to return to be
// quoted at all. A quote that runs a pool dry can burn tens of millions of gas.
const keptMin = 0.5

// pair is two tokens in the order that their pools have them.
type pair [2]common.Address

func pairOf(a, b common.Address) pair {
	if a.Cmp(b) < 0 {
		return pair{a, b}
	}
	return pair{b, a}
}

// pool is one that exists. Its amounts are estimates, in the order of its pair.
type pool struct {
	address common.Address
	tier    uint32
	held    [2]float64
	// reserves are those of a constant-product pool with the same price and depth.
	reserves [2]float64
}

func (s *surveyor) hubs() (addresses []common.Address) {
	for _, symbol := range hubs {
		if t, ok := s.network.Token(symbol); ok && t.Address != s.base.Address {
			addresses = append(addresses, t.Address)
		}
	}
	return addresses
}

// findPools asks Uniswap's factories for every pool that a route could use.
func (s *surveyor) findPools(ctx context.Context) error {
	type candidate struct {
		pair pair
		tier uint32
	}
	var candidates []candidate
	var calls []*rpc.Call
	ask := func(a common.Address, tier uint32, b common.Address) {
		c := candidate{pairOf(a, b), tier}
		noFactory := tier == 0 && s.v2Factory == noAddress || tier != 0 && s.V3Factory == noAddress
		if a == b || slices.Contains(candidates, c) || noFactory {
			return
		}
		call := rpc.NewCall(s.V3Factory, "getPool", a, b, big.NewInt(int64(tier)))
		if tier == 0 {
			call = rpc.NewCall(s.v2Factory, "getPair", a, b)
		}
		candidates, calls = append(candidates, c), append(calls, call)
	}
	stops := append(s.hubs(), s.base.Address)
	for _, f := range s.tokens() {
		for i, hop := range f.wish.Route.Hops() {
			ask(f.wish.Route.Tokens()[i], hop.Tier, hop.To)
		}
		if f.wish.Route != (Route{}) {
			continue
		}
		ask(s.base.Address, 0, f.Address)
		for _, tier := range Tiers {
			for _, a := range stops {
				for _, b := range append(s.hubs(), f.Address) {
					ask(a, tier, b)
				}
			}
		}
	}
	err := s.read(ctx, calls)
	s.pools = map[pair][]*pool{}
	for i, c := range candidates {
		if calls[i].Gave(1) && calls[i].Address() != noAddress {
			s.pools[c.pair] = append(s.pools[c.pair], &pool{address: calls[i].Address(), tier: c.tier})
		}
	}
	return err
}

// readPools reads the V3 pools' state, and chooses the routes to quote.
func (s *surveyor) readPools(ctx context.Context) error {
	var calls []*rpc.Call
	var keepers []func()
	for tokens, pools := range s.pools {
		for _, p := range pools {
			if p.tier == 0 {
				continue
			}
			asked := []*rpc.Call{
				rpc.NewCall(tokens[0], "balanceOf", p.address), rpc.NewCall(tokens[1], "balanceOf", p.address),
				rpc.NewCall(p.address, "slot0"), rpc.NewCall(p.address, "liquidity"),
			}
			calls, keepers = append(calls, asked...), append(keepers, func() {
				words := lists.Map(asked, firstWord)
				root, liquidity := math.Ldexp(words[2], -96), words[3]
				p.held, p.reserves = [2]float64{words[0], words[1]}, [2]float64{liquidity / root, liquidity * root}
			})
		}
	}
	err := s.read(ctx, calls)
	for _, keep := range keepers {
		keep()
	}
	for _, f := range s.tokens() {
		s.chooseRoutes(f)
	}
	return err
}

func firstWord(c *rpc.Call) (word float64) {
	if c.Gave(1) {
		word, _ = c.Word(0).Float64()
	}
	return word
}

func (s *surveyor) pool(from common.Address, hop Hop) (*pool, bool) {
	return lists.Find(s.pools[pairOf(from, hop.To)], func(p *pool) bool { return p.tier == hop.Tier })
}

func (s *surveyor) lastPool(r Route) (*pool, bool) {
	if r == (Route{}) {
		return nil, false
	}
	back := r.Reverse()
	return s.pool(back.From, back.Hops()[0])
}

func (s *surveyor) chooseRoutes(f *Finding) {
	if only := f.wish.Route; only != (Route{}) {
		for i, hop := range only.Hops() {
			from := only.Tokens()[i]
			if _, exists := s.pool(from, hop); !exists {
				f.refuse(NoPool, "no pool quotes %s, since %s is missing: Uniswap has no such pool on %s; "+
					"check the fee tier, or let the route be chosen for you",
					only.Text(s.Name), Direct(from, hop.Tier, hop.To).Text(s.Name), s.network.Name)
				return
			}
		}
		f.routes = []Route{only}
		return
	}
	all := s.extend(Route{From: s.base.Address}, f.Address)
	if len(all) == 0 {
		f.refuse(NoPool, "no pool quotes %s of %s, directly or through %d pools; "+
			"check the token's address and the routers under chain", s.Stake, f.Symbol, HopsMax)
		return
	}
	// Each route's estimate is the share of a stake that it returns, less any large gap to the
	// feeds' price.
	estimates, shallow := map[Route]float64{}, map[Route]bool{}
	stake, _ := s.Stake.Units().Float64()
	for _, r := range all {
		if r.V2() {
			continue
		}
		bought := s.estimate(r, stake)
		estimates[r] = s.estimate(r.Reverse(), bought) / stake
		shallow[r] = estimates[r] < keptMin
		worth := bought / math.Pow10(int(f.Decimals)) * f.USD.Float() / (s.Stake.Float() * s.base.USD.Float())
		if gap := math.Abs(worth - 1); gap > s.gapMax && !math.IsInf(gap, 0) {
			estimates[r] -= gap
		}
	}
	slices.SortStableFunc(all, func(a, b Route) int { return cmp.Compare(estimates[b], estimates[a]) })
	paths := 0
	for _, r := range all {
		if shallow[r] || r.NeedsAdapter() && paths == pathsQuotedMax {
			continue
		}
		if r.NeedsAdapter() {
			paths++
		}
		f.routes = append(f.routes, r)
	}
}

// extend returns every route to the token that begins as given.
func (s *surveyor) extend(start Route, token common.Address) (routes []Route) {
	for _, p := range s.pools[pairOf(start.To(), token)] {
		if p.tier != 0 || len(start.Hops()) == 0 {
			routes = append(routes, start.Then(p.tier, token))
		}
	}
	for _, hub := range s.hubs() {
		if len(start.Hops()) == HopsMax-1 || hub == token || slices.Contains(start.Tokens(), hub) {
			continue
		}
		for _, p := range s.pools[pairOf(start.To(), hub)] {
			if p.tier != 0 {
				routes = append(routes, s.extend(start.Then(p.tier, hub), token)...)
			}
		}
	}
	return routes
}

// estimate is what a V3 route gives if no pool's liquidity changes on the way, or
// 0 if a pool does not hold that much.
func (s *surveyor) estimate(r Route, amount float64) float64 {
	for i, hop := range r.Hops() {
		from := r.Tokens()[i]
		p, _ := s.pool(from, hop)
		in := 0
		if from.Cmp(hop.To) > 0 {
			in = 1
		}
		amount *= 1 - Direct(from, hop.Tier, hop.To).Fee()
		amount = p.reserves[1-in] * amount / (p.reserves[in] + amount)
		if !(amount > 0 && amount <= p.held[1-in]) {
			return 0
		}
	}
	return amount
}
