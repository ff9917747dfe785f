//go:build unix

package backtest

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zqagent/decision/strategy"
)

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkSupertrend times Supertrend, written by hand, beside pullback on the same hourly candles.
func BenchmarkSupertrend(b *testing.B) {
	candles := realCandles(b, "eth-usd-1h.csv")
	pullback, err := strategy.Load("pullback", nil)
	require.NoError(b, err)
	plans := []*Plan{
		strategyPlan(b, strings.Replace(example(b, "Supertrend"), "1d", "1h", 1), candles),
		strategyPlan(b, pullback.Text, candles),
	}
	plans[1].Settings.Exits = newPlan(nil).Settings.Exits
	var ratios []float64
	for b.Loop() { // in turns, so that a busy spell slows both
		var took [2]time.Duration
		for i, plan := range plans {
			start := processorTime(b)
			_, err := Run(b.Context(), plan)
			require.NoError(b, err)
			took[i] = processorTime(b) - start
		}
		ratios = append(ratios, float64(took[0])/float64(took[1]))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "times-pullback")
}
