package market

import (
	"context"

	"zqagent/trade"
)

// CandleSource supplies finished candles, priced in the base.
type CandleSource interface {
	// Candles returns those that open after one time and close by another, oldest first.
	// After 0 it returns enough to fill the indicators.
	Candles(ctx context.Context, token trade.Token, after, until int64) ([]Candle, error)
}
