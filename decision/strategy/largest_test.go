package strategy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLargestBuyIsExactUnlessTheMarketDecidesIt(t *testing.T) {
	for text, want := range map[string]float64{
		"enter: true\nsize: 250":                             250,
		"enter: true\nsize: 50000":                           9000,
		"enter: true\nsize: min(cash, equity * 0.1)":         900,
		"enter: true\nsize: equity * confidence / 1000":      900,
		"enter: true\nsize: equity * 0.01 * close / atr(14)": 9000,
		"enter: true\nsize: (input('x') ?? 1) * 10":          9000,
		"enter: true\nsize: 'holding ? equity / 2 : 10'":     9000,
		"enter: true\nsize: 100 * (1 + buys)":                9000,
		"enter: true\nsize: 100 + 0 * (peak ?? 0)":           9000,
		"portfolio_weight: 0.5":                              4500,
		"portfolio_weight: 1 / rank(close)":                  9000,
		"weight: 0.5":                                        1500,
		"weight: min(1, 0.25 / volatility(90))":              3000,
		"weight: 'of(\"WBTC\", close) > 5 ? 1 : 0.1'":        3000,
	} {
		s, err := Parse("mine", text, nil)
		require.NoError(t, err, text)
		p, err := s.Compile(time.Hour)
		require.NoError(t, err)
		require.True(t, p.SizesBuys())
		assert.InDelta(t, want, p.LargestBuy(9000, 3), 1e-9, text)
	}
}
