package route

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/oracle"
	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/contracts"
	"zqagent/decision/strategy"
	"zqagent/internal/lists"
	"zqagent/trade"
)

var noAddress common.Address

// hubs are the symbols of the tokens that a route may pass through.
var hubs = []string{"WETH", "USDC", "USDT", "WBTC", "cbBTC"}

// Wish is a token to survey.
type Wish struct {
	configs.Token
	// Route is the only one to consider, unless it is zero.
	Route Route
}

// WishFor returns the wish for one of the network's tokens, with its path if the settings give one.
func WishFor(cfg *configs.Config, network configs.Network, token configs.Token) Wish {
	w := Wish{Token: token}
	// Resolving the network has refused any path that cannot be read.
	w.Route, _ = Parse(Setting(cfg, token).Path, network.Base.Address, token.Address, network.Address)
	return w
}

// Setting returns what chain.tokens says of a token, which may be nothing.
func Setting(cfg *configs.Config, token configs.Token) configs.ChainToken {
	setting, _ := lists.Find(cfg.Chain.Tokens, func(t configs.ChainToken) bool {
		return strings.EqualFold(t.Symbol, token.Symbol)
	})
	return setting
}

// Report is what a survey found.
type Report struct {
	// Stake is the buy at which the routes were compared.
	Stake    trade.Amount
	Findings []*Finding // in the order of the wishes
	// V3Factory is Uniswap's, and V3Kind how a vault must call the network's V3 router.
	V3Factory common.Address
	V3Kind    uint8

	network configs.Network
	base    Asset
	names   map[common.Address]string
}

// Name returns the symbol of a token that the survey met, and otherwise its address.
func (r *Report) Name(token common.Address) string { return cmp.Or(r.names[token], token.Hex()) }

// Finding is one token's part of a Report.
type Finding struct {
	Asset
	// Offers are the routes that quote both ways, the cheapest first.
	Offers []Offer
	// Best is the cheapest offer near the feeds' price, or else the cheapest. It is
	// zero if there is none.
	Best Offer
	// DepthUSD is the value of a constant-product pool that is as deep as Best, or 0 until measured.
	DepthUSD float64
	// Compared is set when both feeds were fresh, so that the pools were held to them.
	Compared bool
	// TransfersTried is set when the node could simulate transfers of the token.
	TransfersTried bool
	// Flaw is empty when a vault may list the token. Otherwise Reason says why not, with a remedy.
	Flaw   Flaw
	Reason string

	wish   Wish
	routes []Route // to be quoted
}

// Flaw is why a token must not be listed.
type Flaw string

// The flaws.
const (
	NoToken     Flaw = "not a token"
	BadFeed     Flaw = "wrong feed"
	NoPool      Flaw = "no pool"
	Thin        Flaw = "too thin"
	FarFromFeed Flaw = "far from its feed"
	Taxed       Flaw = "taxes transfers"
)

func (f *Finding) refuse(flaw Flaw, format string, args ...any) {
	if f.Flaw == "" {
		f.Flaw, f.Reason = flaw, fmt.Sprintf(format, args...)
	}
}

// Asset is a token and its feed, as the chain describes them.
type Asset struct {
	trade.Token
	Feed oracle.Feed
	// USD is the feed's last answer, however old, and zero if it gives none.
	USD     trade.Amount
	FeedAge time.Duration
	// Stale says why the answer must not be traded on.
	Stale string

	answers             bool // with its decimals
	ownSymbol, feedName string
	round               oracle.Round
}

// surveyor is one survey under way.
type surveyor struct {
	*Report
	reader    rpc.Reader
	ether     Asset
	v2Factory common.Address
	gapMax    float64 // from the feeds' price, beyond which the agent does not buy
	// sliceImpact is how far a slice may move the price, or 0 if orders are not sliced.
	sliceImpact float64
	pools       map[pair][]*pool
}

// Sizer returns the agent's largest buy.
type Sizer func(base trade.Currency) (trade.Amount, error)

// LargestBuy sizes a survey at the stake or, for a strategy that sizes its buys, at the largest that it
// makes of an equity in the base. program may be nil. With no equity it goes by dry_run_wallet.
func LargestBuy(cfg *configs.Config, program *strategy.Program, equity float64) Sizer {
	return func(base trade.Currency) (trade.Amount, error) {
		if program == nil || !program.SizesBuys() {
			return cfg.Stake(base)
		}
		wallet, err := cfg.Wallet(base, configs.PaperStakes)
		if err != nil {
			return wallet, err
		}
		tokens := len(cfg.Trading.Tokens)
		buy := program.LargestBuy(cmp.Or(equity, wallet.Float()), tokens)
		// Where nothing says how much money there will be, a fixed size is taken at its word.
		const plenty = 1e12
		fixed := program.LargestBuy(plenty, tokens)
		if equity == 0 && cfg.DryRunWallet == "" && fixed == program.LargestBuy(2*plenty, tokens) {
			buy = fixed
		}
		if size := base.FromFloat(buy); size.Sign() > 0 {
			return size, nil
		}
		return cfg.Stake(base)
	}
}

// Survey finds the routes of tokens at the agent's largest buy, in about ten calls for one token
// and fifteen for a dozen. It sends nothing.
func Survey(
	ctx context.Context, client *rpc.Client, cfg *configs.Config, network configs.Network, size Sizer, wishes ...Wish,
) (*Report, error) {
	s := &surveyor{
		Report: &Report{network: network, names: map[common.Address]string{}},
		reader: rpc.Reader{Client: client, Multicall: true},
	}
	s.gapMax, s.sliceImpact = float64(cfg.Trading.MaxPoolGapBps)/1e4, float64(cfg.Trading.MaxImpactBps)/1e4
	for _, w := range wishes {
		s.Findings = append(s.Findings, &Finding{wish: w})
	}
	if err := s.readAssets(ctx); err != nil {
		return nil, err
	}
	var err error
	if s.Stake, err = size(s.base.Currency); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.findPools, s.readPools, s.quoteRoutes, s.tryTransfers} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return s.Report, nil
}

func (s *surveyor) read(ctx context.Context, calls []*rpc.Call) error {
	return s.reader.Read(ctx, rpc.Latest, nil, rpc.Bundles(calls, rpc.BundleCallsMax)...)
}

// askAsset returns the calls that describe a token, and what keeps their answers.
func (s *surveyor) askAsset(token configs.Token, into *Asset) ([]*rpc.Call, func()) {
	decimals, symbol := rpc.NewCall(token.Address, "decimals"), rpc.NewCall(token.Address, "symbol")
	feedDecimals := rpc.NewCall(token.Feed, "decimals")
	round, name := rpc.NewCall(token.Feed, "latestRoundData"), rpc.NewCall(token.Feed, "description")
	return []*rpc.Call{decimals, symbol, feedDecimals, round, name}, func() {
		a := Asset{USD: trade.USD.Zero(), feedName: name.Text()}
		if own, isPlain := symbol.Symbol(); isPlain {
			a.ownSymbol = own
		}
		a.Symbol, a.Address = token.Symbol, token.Address
		a.Symbol = cmp.Or(a.Symbol, a.ownSymbol, a.Address.Hex())
		// Any token can call itself USDC.
		if _, taken := s.network.Token(a.Symbol); taken && token.Symbol == "" {
			a.Symbol += ":" + a.Address.Hex()
		}
		a.Decimals, a.answers = decimals.Decimals()
		a.Feed = oracle.Feed{Symbol: a.Symbol, Address: token.Feed, MaxAge: token.FeedMaxAge.Truncate(time.Second)}
		if places, ok := feedDecimals.Decimals(); ok {
			a.Feed.Decimals, a.round = places, oracle.ReadRound(round)
			a.USD = a.Feed.USD(a.round)
		}
		*into = a
	}
}

func (s *surveyor) readAssets(ctx context.Context) error {
	n := s.network
	// The two V3 routers take different arguments. Only the second also knows V2.
	v2, v3 := rpc.NewCall(n.V2Router, "factory"), rpc.NewCall(n.V3Router, "factory")
	second := rpc.NewCall(n.V3Router, "factoryV2")
	calls := []*rpc.Call{v2, v3, second}
	var keepers []func()
	ask := func(token configs.Token, into *Asset) {
		asked, keep := s.askAsset(token, into)
		calls, keepers = append(calls, asked...), append(keepers, keep)
	}
	weth, _ := n.Token("WETH")
	ask(n.Base, &s.base)
	ask(weth, &s.ether)
	for _, f := range s.Findings {
		ask(f.wish.Token, &f.Asset)
	}
	if err := s.read(ctx, calls); err != nil {
		return err
	}
	for _, keep := range keepers {
		keep()
	}
	for _, t := range n.Tokens {
		s.names[t.Address] = t.Symbol
	}
	for _, f := range s.Findings {
		s.names[f.Address] = f.Symbol
		s.judgeAsset(f)
	}
	if !s.base.answers {
		return rpc.SettingErrorf("trading.base: %s, %s, is no token on %s; check the address and rpc_url",
			n.Base.Symbol, n.Base.Address, n.Name)
	}
	if v2.Gave(1) {
		s.v2Factory = v2.Address()
	}
	if n.V3Router == noAddress || n.V3Quoter == noAddress {
		return nil
	}
	if !v3.Gave(1) {
		return rpc.SettingErrorf("chain.v3_router, %s, is no contract of Uniswap's on %s; "+
			"check the address and rpc_url", n.V3Router, n.Name)
	}
	s.V3Factory, s.V3Kind = v3.Address(), contracts.RouteV3SwapRouter
	if second.Gave(1) {
		s.V3Kind = contracts.RouteV3SwapRouter02
	}
	return nil
}

// tokens returns the findings that are tokens at all.
func (s *surveyor) tokens() []*Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f *Finding) bool { return f.Flaw == NoToken })
}
