package decision

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/decision/strategy"
	"zqagent/internal/testing/testenv"
	"zqagent/market"
	"zqagent/market/candlefile"
	"zqagent/trade"
)

func TestPullbackAgreesWithTheInputsThatVerifyIt(t *testing.T) {
	ether, err := candlefile.Read(testenv.Shared(t, "data/clean/eth-usd-1h.csv"), candlefile.Options{})
	require.NoError(t, err)
	pullback, err := strategy.Load("pullback", nil)
	require.NoError(t, err)
	program, err := pullback.Compile(time.Hour)
	require.NoError(t, err)
	// It never moves, and then rises and stands still, where RSI divides little by little.
	still := make([]market.Candle, 400)
	for i := range still {
		price := 100.1 + float64(min(max(i-150, 0), 10))
		still[i] = market.Candle{Time: int64(i+1) * 3600, Open: price, High: price, Low: price, Close: price}
	}
	for name, candles := range map[string][]market.Candle{"ETH": ether.Candles, "still": still} {
		r, series := program.NewRunner("WETH", nil), market.NewSeries(time.Hour)
		for i, c := range candles {
			r.Add(c)
			series.Add(c)
			want := trade.Hold
			if series.Ready() {
				seen := series.Reading()
				want = (&RuleInputs{EMAFast: seen.EMAFast, EMASlow: seen.EMASlow, RSI: seen.RSI}).advice().Action
			}
			if got := r.Decide(&strategy.Account{Tokens: 1}).Action; got != want {
				require.Equal(t, want, got, "%s at candle %d", name, i)
			}
		}
	}
}
