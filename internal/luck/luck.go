// Package luck says whether a run's daily results can be told from luck.
package luck

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

const (
	resamples = 2000
	// confidence is that of the interval, and what the Sharpe ratio must reach.
	confidence = 0.95
	// SampleMin is the fewest trades and days that say anything: both tests lean on large samples.
	SampleMin = 30
	// growthMin keeps a day that lost everything from having no logarithm.
	growthMin = 1e-9
)

// What a verdict can find.
const (
	TooLittle = "too_little_data"
	Luck      = "luck"
	Earned    = "earned"
	Lost      = "lost"
)

// Verdict says whether a result can be told from luck. It judges each day's
// result after every cost, the model's bill included.
type Verdict struct {
	// Finding is earned, lost, luck or too_little_data.
	Finding string `json:"finding"`
	Text    string `json:"text"`
	// ProfitLow and ProfitHigh bound the total profit, in the base, at 95%.
	ProfitLow  float64 `json:"profit_low"`
	ProfitHigh float64 `json:"profit_high"`
	// Probabilistic is the confidence that the true Sharpe ratio is above 0, and
	// Deflated that it is above the best that luck gives so many Variants.
	Probabilistic float64 `json:"probabilistic_sharpe"`
	Deflated      float64 `json:"deflated_sharpe"`
	Variants      int     `json:"variants"`
}

// Sample is what a verdict rests on.
type Sample struct {
	// Daily has each day's profit in the base or, where Wallet is set, its return as a fraction.
	Daily []float64
	// Wallet is the starting balance that the returns compound.
	Wallet float64
	Base   string
	Trades int
	// Variants is how many were tried, this one included.
	Variants int
	// Confidence, unless 0, is what the Sharpe ratio must reach in place of 95%.
	Confidence float64
}

// Judge gives the verdict on a sample.
func Judge(s Sample) Verdict {
	m, needed := MomentsOf(s.Daily), cmp.Or(s.Confidence, confidence)
	v := Verdict{Variants: max(s.Variants, 1), Probabilistic: m.sharpeAbove(0), Deflated: m.sharpeAbove(m.luckiest(s.Variants))}
	v.ProfitLow, v.ProfitHigh = s.profitInterval()
	switch {
	case s.Trades < SampleMin || len(s.Daily) < SampleMin:
		v.Finding = TooLittle
		v.Text = fmt.Sprintf("Too little to tell from luck: trades %d, days %d, and a verdict needs %d of each.", s.Trades, len(s.Daily), SampleMin)
		return v
	case v.ProfitHigh < 0:
		v.Finding, v.Text = Lost, "It lost more than bad luck explains."
	case v.ProfitLow > 0 && v.Deflated >= needed:
		v.Finding, v.Text = Earned, "It earned more than luck explains, on these candles. A rising market can do that by itself, and it promises nothing about the future."
	default:
		v.Finding, v.Text = Luck, "This result cannot be told from luck."
	}
	v.Text += fmt.Sprintf(" The 95%% bootstrap interval of its profit is %s to %s %s. The probabilistic Sharpe ratio is %.1f%%",
		plain.Money(v.ProfitLow), plain.Money(v.ProfitHigh), s.Base, 100*v.Probabilistic)
	if s.Variants > 1 {
		v.Text += fmt.Sprintf(", and %.1f%% once deflated for %d variants", 100*v.Deflated, s.Variants)
	}
	v.Text += fmt.Sprintf("; an edge needs %.0f%%.", 100*needed)
	return v
}

func (s *Sample) profitInterval() (low, high float64) {
	if s.Wallet == 0 {
		return interval(s.Daily)
	}
	low, high = interval(lists.Map(s.Daily, func(r float64) float64 { return math.Log(max(1+r, growthMin)) }))
	profit := func(logGrowth float64) float64 { return min(s.Wallet*math.Expm1(logGrowth), math.MaxFloat64) }
	return profit(low), profit(high)
}

func interval(xs []float64) (low, high float64) { return bootstrap(xs, (1-confidence)/2, resamples) }

func blockLength(n int) int { return int(math.Ceil(math.Cbrt(float64(n)))) }

// bootstrap bounds the sum of a series, with a share of the resamples beyond each bound. It draws
// circular blocks, which keep neighbouring days together. Its seed is fixed, so a rerun agrees.
func bootstrap(xs []float64, share float64, resamples int) (low, high float64) {
	n := len(xs)
	if n == 0 {
		return 0, 0
	}
	block := blockLength(n)
	running := make([]float64, n+block+1)
	for i := range n + block {
		running[i+1] = running[i] + xs[i%n]
	}
	random, sums := rand.New(rand.NewPCG(1, 1)), make([]float64, resamples)
	for i := range sums {
		for left := n; left > 0; left -= block {
			start := random.IntN(n)
			sums[i] += running[start+min(block, left)] - running[start]
		}
	}
	slices.Sort(sums)
	tail := int(math.Round(float64(resamples) * share))
	return sums[tail], sums[resamples-1-tail]
}
