package configs

import (
	"slices"
	"strings"
	"time"

	"zqagent/internal/lists"

	"github.com/ethereum/go-ethereum/common"
)

// DevnetID is the chain id of the embedded chain.
const DevnetID = 1337

// dailyFeedMaxAge is the greatest age of a feed whose heartbeat is a day, or is not
// known to be shorter.
const dailyFeedMaxAge = 25 * time.Hour

func presetToken(symbol, address, feed string, maxAge time.Duration, deviationBps, feeTier int) Token {
	return Token{symbol, common.HexToAddress(address), common.HexToAddress(feed), maxAge, deviationBps, feeTier}
}

// customNetwork is where a network without a preset starts.
var customNetwork = Network{Rollup: RollupNone, Confirmations: 12, StallAfter: 5 * time.Minute, MaxFee: gwei("50"), ExitMaxFee: gwei("250")}

// presets holds addresses as Uniswap, Chainlink and the issuers publish them.
// Each V3 router is SwapRouter02.
var presets = []Network{
	{
		Name: "ethereum", ChainID: 1, Rollup: RollupNone, Confirmations: 6, StallAfter: 3 * time.Minute,
		MaxFee: gwei("50"), ExitMaxFee: gwei("250"),
		V2Router: common.HexToAddress("0x7a250d5630B4cF539739dF2C5dAcb4c659F2488D"),
		V3Router: common.HexToAddress("0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45"),
		V3Quoter: common.HexToAddress("0x61fFE014bA17989E743c5F6cB21bF9697530B21e"),
		Tokens: []Token{
			presetToken("WETH", "0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2", "0x5f4eC3Df9cbd43714FE2740f5E3616155c5b8419", 75*time.Minute, 50, 500),
			presetToken("USDC", "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48", "0x8fFfFfd4AfB6115b954Bd326cbe7B4BA576818f6", dailyFeedMaxAge, 25, 500),
			presetToken("WBTC", "0x2260FAC5E5542a773Aa44fBCfeDf7C193bc2C599", "0xF4030086522a5bEEa4988F8cA5B36dbC97BeE88c", 75*time.Minute, 50, 3000),
			presetToken("cbBTC", "0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf", "0xF4030086522a5bEEa4988F8cA5B36dbC97BeE88c", 75*time.Minute, 50, 3000),
		},
	},
	{
		Name: "base", ChainID: 8453, Rollup: RollupOptimism, Confirmations: 30, StallAfter: 2 * time.Minute,
		MaxFee: gwei("1"), ExitMaxFee: gwei("10"),
		V2Router:      common.HexToAddress("0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24"),
		V3Router:      common.HexToAddress("0x2626664c2603336E57B271c5C0b26F421741e481"),
		V3Quoter:      common.HexToAddress("0x3d4e44Eb1374240CE5F1B871ab261CD16335B76a"),
		SequencerFeed: common.HexToAddress("0xBCF85224fc0756B9Fa45aA7892530B47e10b6433"),
		Tokens: []Token{
			presetToken("WETH", "0x4200000000000000000000000000000000000006", "0x71041dddad3595F9CEd3DcCFBe3D1F4b0a16Bb70", 30*time.Minute, 15, 500),
			presetToken("USDC", "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "0x7e860098F58bBFC8648a4311b374B1D669a2bc6B", dailyFeedMaxAge, 30, 500),
			presetToken("cbBTC", "0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf", "0x64c911996D3c6aC71f9b455B1E8E7266BcbD848F", 30*time.Minute, 10, 500),
		},
	},
	{
		Name: "arbitrum", ChainID: 42161, Rollup: RollupArbitrum, Confirmations: 240, StallAfter: 2 * time.Minute,
		MaxFee: gwei("1"), ExitMaxFee: gwei("10"),
		V2Router:      common.HexToAddress("0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24"),
		V3Router:      common.HexToAddress("0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45"),
		V3Quoter:      common.HexToAddress("0x61fFE014bA17989E743c5F6cB21bF9697530B21e"),
		SequencerFeed: common.HexToAddress("0xFdB631F5EE196F0ed6FAa767959853A9F217697D"),
		Tokens: []Token{
			presetToken("WETH", "0x82aF49447D8a07e3bd95BD0d56f35241523fBab1", "0x639Fe6ab55C921f74e7fac1ee960C0B6293ba612", time.Hour, 5, 500),
			presetToken("USDC", "0xaf88d065e77c8cC2239327C5EDb3A432268e5831", "0x50834F3163758fcC1Df9973b6e91f0F0F0434aD3", dailyFeedMaxAge, 30, 500),
			presetToken("WBTC", "0x2f2a2543B76A4166549F7aaB2e75Bef0aefC5B0f", "0x6ce185860a4963106506C203335A2910413708e9", dailyFeedMaxAge, 50, 500),
			presetToken("cbBTC", "0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf", "0x6ce185860a4963106506C203335A2910413708e9", dailyFeedMaxAge, 50, 500),
		},
	},
	{
		Name: "sepolia", ChainID: 11155111, Rollup: RollupNone, Confirmations: 6, StallAfter: 5 * time.Minute,
		MaxFee: gwei("100"), ExitMaxFee: gwei("500"),
		V2Router: common.HexToAddress("0xeE567Fe1712Faf6149d80dA1E6934E354124CfE3"),
		V3Router: common.HexToAddress("0x3bFA4769FB09eefC5a80d6E87c3B9C650f7Ae48E"),
		V3Quoter: common.HexToAddress("0xEd1f6473345F45b75F8179591dd5bA1888cf2FB3"),
		Tokens: []Token{
			presetToken("WETH", "0xfFf9976782d46CC05630D1f6eBAb18b2324d6B14", "0x694AA1769357215DE4FAC081bf1f309aDC325306", dailyFeedMaxAge, 100, 3000),
			presetToken("USDC", "0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238", "0xA2F78ab2355fe2f984D808B5CeE7FD0A93D5270E", dailyFeedMaxAge, 100, 3000),
		},
	},
	// It mines only on demand, so a fill may wait long for another block.
	{Name: "devnet", ChainID: DevnetID, Rollup: RollupNone, MaxFee: gwei("100"), ExitMaxFee: gwei("500")},
}

func findPreset(matches func(Network) bool) (Network, bool) {
	if i := slices.IndexFunc(presets, matches); i >= 0 {
		return presets[i], true
	}
	return customNetwork, false
}

func presetNamed(name string) (Network, bool) {
	return findPreset(func(n Network) bool { return strings.EqualFold(n.Name, name) })
}

func presetNames() []string { return lists.Map(presets, func(n Network) string { return n.Name }) }
