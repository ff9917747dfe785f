package configs

import (
	"cmp"

	"zqagent/internal/lists"
)

// FeedDeviations finds the deviations of feeds by symbol, without a node.
type FeedDeviations struct {
	// Network is the preset that they come from.
	Network string
	tokens  []Token
}

// FeedDeviations returns those of the network that the settings name, or else Ethereum's, which
// are the widest of the presets with real money. The user's own, under chain.tokens, win.
func (c *Config) FeedDeviations() FeedDeviations {
	n, known := presetNamed(c.NetworkName)
	if !known {
		n, known = findPreset(func(n Network) bool { return n.ChainID == c.Chain.ID })
	}
	if !known && c.NetworkName == "" && c.Chain.ID == 0 {
		n, _ = presetNamed("ethereum")
	}
	d := FeedDeviations{Network: cmp.Or(n.Name, c.NetworkName, "this network")}
	for _, own := range c.Chain.Tokens {
		if own.FeedDeviationBps != nil {
			d.tokens = append(d.tokens, Token{Symbol: own.Symbol, FeedDeviationBps: *own.FeedDeviationBps})
		}
	}
	d.tokens = append(d.tokens, n.Tokens...)
	return d
}

// Bps returns a token's. A file of candles may well call WETH ETH, and WBTC or cbBTC BTC.
func (d FeedDeviations) Bps(symbol string) int {
	for _, prefix := range []string{"", "W", "cb"} {
		if token, found := lists.Find(d.tokens, hasSymbol(prefix+symbol)); found {
			return token.FeedDeviationBps
		}
	}
	return feedDeviationBpsDefault
}
