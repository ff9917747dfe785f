package app

import (
	"context"
	"fmt"
	"slices"

	"zqagent/decision/strategy"
)

// fetch returns the candles that the agent would start on: those of the traded
// tokens, and of those that of() names.
func fetch(ctx context.Context, a *App, p *strategy.Program) ([]Series, error) {
	node, err := a.Dial(ctx)
	if err != nil {
		return nil, err
	}
	markets, err := a.OpenVenue(ctx, node, false, nil)
	if err != nil {
		return nil, err
	}
	source, err := a.StrategyCandles(ctx, node, markets, p)
	if err != nil {
		return nil, err
	}
	look, err := markets.Observe(ctx)
	if err == nil {
		err = source.Check(ctx, look.Time)
	}
	if err != nil {
		return nil, err
	}
	var series []Series
	for _, token := range slices.Concat(source.Traded, source.Watched) {
		candles, err := source.Candles(ctx, token, 0, look.Time)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch the candles of %s: %w", token.Symbol, err)
		}
		series = append(series, Series{Symbol: token.Symbol, Candles: candles})
	}
	return series, nil
}
