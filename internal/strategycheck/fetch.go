package strategycheck

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/app"
	"zqagent/internal/strategy"
)

// fetch asks the configured source for the history of the traded tokens, and of those that of() names.
func fetch(ctx context.Context, a *app.App, p *strategy.Program) ([]app.Series, error) {
	cfg := a.Config
	if p.NeedsVolume() && cfg.Market.Source == "oracle" {
		return nil, cfg.Invalid("market.source", "%s needs volume, and the oracle's candles have none; set it to an exchange, such as binance", p.Name)
	}
	node, err := a.Dial(ctx)
	if err != nil {
		return nil, err
	}
	for _, symbol := range p.Others() {
		token, listed := node.Network.Token(symbol)
		if !listed {
			return nil, cfg.Invalid("chain.tokens", "%s reads %s, which %s does not list; add it here", p.Name, symbol, node.Network.Name)
		}
		if !hasSymbol(cfg.Trading.Tokens, symbol) {
			node.Network.Traded = append(slices.Clip(node.Network.Traded), token)
		}
	}
	markets, err := a.OpenVenue(ctx, node, false, nil)
	if err != nil {
		return nil, err
	}
	source, err := a.CandleSource(node, markets)
	if err != nil {
		return nil, err
	}
	look, err := markets.Observe(ctx)
	if err != nil {
		return nil, err
	}
	after := max(1, look.Time-int64(p.History()+1)*int64(p.Timeframe/time.Second)) // 0 would ask for the usual history
	var series []app.Series
	for _, token := range markets.Tokens() {
		candles, err := source.Candles(ctx, token, after, look.Time)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch the candles of %s: %w", token.Symbol, err)
		}
		series = append(series, app.Series{Symbol: token.Symbol, Candles: candles})
	}
	return series, nil
}
