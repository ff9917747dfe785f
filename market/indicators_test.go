package market

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/internal/testing/testenv"
	"zqagent/market/indicator"
)

// column returns one column of a shared CSV file, with NaN for an empty cell.
func column(t *testing.T, file, name string) []float64 {
	t.Helper()
	in, err := os.Open(testenv.Shared(t, file))
	require.NoError(t, err)
	defer in.Close()
	rows, err := csv.NewReader(in).ReadAll()
	require.NoError(t, err)
	at := slices.Index(rows[0], name)
	values := make([]float64, len(rows)-1)
	for i, row := range rows[1:] {
		values[i] = math.NaN()
		if row[at] != "" {
			values[i], err = strconv.ParseFloat(row[at], 64)
			require.NoError(t, err)
		}
	}
	return values
}

func hourly(i int, price float64) Candle {
	return Candle{Time: int64(i) * 3600, Open: price, High: price, Low: price, Close: price}
}

func TestIndicatorsAgreeWithTALib(t *testing.T) {
	closes := column(t, "data/clean/eth-usd-1h.csv", "close")
	fast, slow, series := indicator.EMA{Period: 12}, indicator.EMA{Period: 26}, NewSeries(time.Hour)
	for name, test := range map[string]struct {
		warmup int
		next   func(i int) float64
	}{
		"ema12": {11, func(i int) float64 { return fast.Add(closes[i]) }},
		"ema26": {25, func(i int) float64 { return slow.Add(closes[i]) }},
		"rsi14": {14, func(i int) float64 { series.Add(hourly(i, closes[i])); return series.Reading().RSI }},
	} {
		want := column(t, "data/indicators-talib.csv", name)
		require.Len(t, want, 2000)
		for i := range want {
			if got := test.next(i); i >= test.warmup {
				require.InEpsilon(t, want[i], got, 1e-10, "%s at row %d", name, i)
			}
		}
	}
}

func directDeviation(values []float64) float64 {
	var mean, squares float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	return math.Sqrt(squares / float64(len(values)))
}

func TestVolatilityAgreesWithADirectComputation(t *testing.T) {
	random, series, price := rand.New(rand.NewPCG(1, 2)), NewSeries(time.Hour), 2000.0
	series.Add(hourly(0, price))
	var returns []float64
	for i := 1; i < 3000; i++ {
		next := price * math.Exp(0.01*random.NormFloat64())
		if i == 1000 {
			next = price * 50 // a bad print must leave no residue once it is out of the window
		}
		returns, price = append(returns, next/price-1), next
		series.Add(hourly(i, price))
		if i < 2 {
			continue
		}
		short, long := directDeviation(returns[max(0, i-24):]), directDeviation(returns[max(0, i-720):])
		require.InEpsilon(t, short, series.Reading().Volatility, 1e-7, "candle %d", i)
		require.InEpsilon(t, short/long, series.Reading().VolatilityRatio, 1e-7, "candle %d", i)
	}
}

func TestAFlatMarketIsNeutral(t *testing.T) {
	series := NewSeries(time.Hour)
	for i := range WarmupCandles {
		assert.False(t, series.Ready())
		series.Add(hourly(i, 100))
	}
	assert.True(t, series.Ready())
	assert.Equal(t, "sideways, neutral, normal", series.Reading().Setup.String())
}

func TestSeriesKeepsTheNewestAndIgnoresOlderCandles(t *testing.T) {
	series := NewSeries(time.Hour)
	assert.Empty(t, series.Recent(5))
	for i := range 100 {
		series.Add(hourly(i, float64(i+1)))
	}
	before := series.Reading()
	series.Add(hourly(99, 5))
	series.Add(hourly(3, 5))
	assert.Equal(t, before, series.Reading())
	assert.Equal(t, []Candle{hourly(98, 99), hourly(99, 100)}, series.Recent(2))
	assert.Len(t, series.Recent(1000), recentKept)
}

func TestSetupsChangeAtTheirSplits(t *testing.T) {
	// The indicators are set directly: no run of candles lands a hair from a split.
	setupAt := func(timeframe time.Duration, trend, strength, ratio float64) string {
		s := NewSeries(timeframe)
		s.fast.Add(100 * (1 + trend))
		s.slow.Add(100)
		for _, price := range []float64{100, 100 + strength, 2 * strength} {
			s.momentum.Add(price)
		}
		for _, sign := range []float64{1, -1} {
			s.short.add(sign * ratio)
			s.long.add(sign)
		}
		return s.Reading().Setup.String()
	}
	const hair = 1e-9
	assert.Equal(t, "downtrend, oversold, calm", setupAt(time.Hour, -0.01-hair, 40-hair, 0.85-hair))
	assert.Equal(t, "sideways, neutral, normal", setupAt(time.Hour, -0.01+hair, 40, 0.85+hair))
	assert.Equal(t, "sideways, neutral, normal", setupAt(time.Hour, 0.01-hair, 60, 1.15-hair))
	assert.Equal(t, "uptrend, overbought, volatile", setupAt(time.Hour, 0.01+hair, 60+hair, 1.15+hair))
	assert.Equal(t, "sideways, oversold, volatile", setupAt(4*time.Hour, 0.02-hair, 10, 2))
	assert.Equal(t, "uptrend, neutral, calm", setupAt(4*time.Hour, 0.02+hair, 50, 0.5))
}

func TestEverySetupHasItsOwnNameAndSixNeighbours(t *testing.T) {
	names := map[string]bool{}
	for s := range Setup(Setups) {
		levels := s.Levels()
		assert.Equal(t, s, NewSetup(levels[0], levels[1], levels[2]))
		names[s.Name("WETH")] = true
		neighbours := 0
		for other := range Setup(Setups) {
			if s.Distance(other) == 1 {
				neighbours++
			}
		}
		assert.Equal(t, 6, neighbours)
	}
	assert.Len(t, names, Setups)
}

func TestImpossibleCandlesAreRefused(t *testing.T) {
	assert.NoError(t, Candle{0, 2, 3, 1, 3, 0}.Check())
	for _, c := range []Candle{
		{0, 2, 3, 0, 2, 1}, {0, 4, 3, 1, 2, 1}, {0, 2, 3, 1, 0.5, 1}, {0, math.NaN(), 3, 1, 2, 1},
		{0, 2, math.Inf(1), 1, 2, 1}, {0, 2, 3, 1, 2, -1}, {0, 2, 3, 1, 2, math.NaN()},
	} {
		assert.Error(t, c.Check(), "%v", c)
	}
}
