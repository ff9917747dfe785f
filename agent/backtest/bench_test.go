package backtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/decision"
	"zqagent/internal/testenv"
	"zqagent/market/candlefile"
)

// BenchmarkReference times the reference strategy and its report, without
// starting a process or reading the file.
func BenchmarkReference(b *testing.B) {
	file, err := candlefile.Read(testenv.Shared(b, "data/clean/eth-usd-1h.csv"), candlefile.Options{})
	require.NoError(b, err)
	plan := newPlan(decision.Rules{}, file.Candles)
	plan.Costs.FeePct = 0.125
	b.ReportAllocs()
	for b.Loop() {
		_, err := Run(b.Context(), plan)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(file.Candles)), "ns/candle")
}
