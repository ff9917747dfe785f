package signals

import (
	"fmt"
	"slices"
	"strings"

	"zqagent/internal/lists"
	"zqagent/market/feed"
	"zqagent/trade"
)

var tickerPunctuation = strings.NewReplacer("/", "", "-", "", "_", "")

// tokenOf returns the traded token that a ticker names: its symbol, or an exchange's market in it
// against dollars or the base, as in BINANCE:ETHUSDT.P.
func (s *Settings) tokenOf(ticker string) (string, error) {
	if i := lists.IndexFold(s.Tokens, ticker); i >= 0 {
		return s.Tokens[i], nil
	}
	market := strings.ToUpper(ticker[strings.LastIndex(ticker, ":")+1:])
	market = strings.TrimSuffix(tickerPunctuation.Replace(strings.TrimSuffix(market, ".P")), "PERP")
	for _, nameOf := range []func(string) string{strings.ToUpper, feed.Unwrapped} {
		named := slices.DeleteFunc(slices.Clone(s.Tokens), func(symbol string) bool {
			quote, found := strings.CutPrefix(market, nameOf(symbol))
			return !found || quote != "" && !trade.IsDollar(quote) && feed.Unwrapped(quote) != feed.Unwrapped(s.Base)
		})
		if len(named) == 1 {
			return named[0], nil
		}
	}
	return "", fmt.Errorf("it has a ticker, or another word, that names no one token among %s; "+
		"send one of those, or its market against dollars", strings.Join(s.Tokens, ", "))
}
