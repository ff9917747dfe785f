package lookalike

import (
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/params"
)

// traits are what a network has besides its preset.
type traits struct {
	// Fees are in wei, and about those of a quiet day.
	baseFee, tip int64
	// spacings are the times between a busy feed's rounds. Any other updates three
	// times within its greatest age.
	spacings map[string]time.Duration
	// pools are the V3 pools that are known to exist.
	pools []Pool
}

// Pool is a Uniswap V3 pool, or with a tier of 0 a V2 pool.
type Pool struct {
	A, B string
	Tier int64
	// DepthUSD is on each side, over the whole range of prices; ten million by default.
	DepthUSD float64
}

func with(hub string, tier int64, symbols ...string) (pools []Pool) {
	for _, symbol := range symbols {
		pools = append(pools, Pool{A: hub, B: symbol, Tier: tier})
	}
	return pools
}

const day = 24 * time.Hour

var networks = map[string]traits{
	"ethereum": {
		baseFee: params.GWei / 10, tip: params.GWei / 50,
		pools: slices.Concat(with("USDC", 0, "WETH"), with("USDC", 500, "WETH", "PAXG"),
			with("USDC", 3000, "WBTC", "cbBTC"),
			with("WETH", 3000, "WBTC", "USDT", "LINK", "UNI", "AAVE")),
	},
	"base": {
		baseFee: params.GWei / 200, tip: params.GWei / 1000,
		pools: slices.Concat(with("USDC", 500, "WETH", "cbBTC"), with("USDC", 3000, "VIRTUAL"),
			with("USDC", 10_000, "MORPHO", "ZRO"),
			with("WETH", 500, "cbETH", "VIRTUAL"), with("WETH", 3000, "cbBTC", "MORPHO", "ZRO", "DEGEN")),
	},
	"arbitrum": {
		baseFee:  params.GWei / 50,
		spacings: map[string]time.Duration{"WETH": day / 560, "USDC": 255 * time.Second},
		pools: slices.Concat(with("USDC", 500, "WETH", "WBTC"), with("USDC", 100, "USDT"),
			with("USDC", 3000, "AAVE", "UNI"),
			with("WETH", 500, "WBTC", "ARB"), with("WETH", 3000, "LINK", "GMX", "PENDLE", "AAVE", "UNI", "CRV", "ZRO")),
	},
	"sepolia": {baseFee: params.GWei / 100, tip: params.GWei / 1000, pools: with("USDC", 3000, "WETH")},
}

// Token is a token with a feed.
type Token struct {
	Symbol   string
	Decimals uint8
	USD      float64
	// FeedName is what its feed calls itself; by default the symbol and " / USD".
	FeedName string
	// Taxed tokens keep 1% of each transfer.
	Taxed bool
}

// usualTokens have made-up prices. Any other token of a preset has 18 decimals and costs $12.
var usualTokens = []Token{
	{Symbol: "USDC", Decimals: 6, USD: 1},
	{Symbol: "USDT", Decimals: 6, USD: 1},
	{Symbol: "WETH", Decimals: 18, USD: 3000, FeedName: "ETH / USD"},
	{Symbol: "cbETH", Decimals: 18, USD: 3300, FeedName: "CBETH / USD"},
	{Symbol: "WBTC", Decimals: 8, USD: 90_000, FeedName: "BTC / USD"},
	{Symbol: "cbBTC", Decimals: 8, USD: 90_000, FeedName: "BTC / USD"},
	{Symbol: "PAXG", Decimals: 18, USD: 4000},
	{Symbol: "DEGEN", Decimals: 18, USD: 0.002},
}
