package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	resamples = 2000
	// confidence is that of the interval, and what the Sharpe ratio must reach.
	confidence = 0.95
	// Fewer trades or days than this say nothing: both tests lean on large samples.
	sampleMin  = 30
	eulerGamma = 0.5772156649015329
)

// What a verdict can find.
const (
	tooLittle = "too_little_data"
	luck      = "luck"
	earned    = "earned"
	lost      = "lost"
)

// Verdict says whether a result can be told from luck. It judges the daily
// profit after every cost, the model's bill included.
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

func judge(daily []float64, trades, variants int, base string) Verdict {
	m := momentsOf(daily)
	v := Verdict{Variants: variants, Probabilistic: m.sharpeAbove(0), Deflated: m.sharpeAbove(m.luckiest(variants))}
	v.ProfitLow, v.ProfitHigh = interval(daily)
	switch {
	case trades < sampleMin || len(daily) < sampleMin:
		v.Finding = tooLittle
		v.Text = fmt.Sprintf("Too little to tell from luck: trades %d, days %d, and a verdict needs %d of each.", trades, len(daily), sampleMin)
		return v
	case v.ProfitHigh < 0:
		v.Finding, v.Text = lost, "It lost more than bad luck explains."
	case v.ProfitLow > 0 && v.Deflated >= confidence:
		v.Finding, v.Text = earned, "It earned more than luck explains, on these candles. A rising market can do that by itself, and it promises nothing about the future."
	default:
		v.Finding, v.Text = luck, "This result cannot be told from luck."
	}
	v.Text += fmt.Sprintf(" The 95%% bootstrap interval of its profit is %s to %s %s. The probabilistic Sharpe ratio is %.1f%%",
		money(v.ProfitLow), money(v.ProfitHigh), base, 100*v.Probabilistic)
	if variants > 1 {
		v.Text += fmt.Sprintf(", and %.1f%% once deflated for %d variants", 100*v.Deflated, variants)
	}
	v.Text += "; an edge needs 95%."
	return v
}

// moments describe a sample. deviation is the sample's, over n-1; kurtosis is 3
// for a normal distribution; downside is the root mean square of the losses.
type moments struct{ n, mean, deviation, downside, skew, kurtosis float64 }

func momentsOf(xs []float64) moments {
	m := moments{n: float64(len(xs))}
	for _, x := range xs {
		m.mean += x / m.n
	}
	var second, third, fourth, losses float64
	for _, x := range xs {
		d := x - m.mean
		second, third, fourth, losses = second+d*d/m.n, third+d*d*d/m.n, fourth+d*d*d*d/m.n, losses+min(x, 0)*min(x, 0)/m.n
	}
	// A constant sample leaves only rounding errors, which are no spread.
	m.downside = math.Sqrt(losses)
	if second > 1e-20*m.mean*m.mean {
		m.deviation, m.skew, m.kurtosis = math.Sqrt(second*m.n/(m.n-1)), third/math.Pow(second, 1.5), fourth/(second*second)
	}
	return m
}

// sharpeAbove is Bailey and López de Prado's probabilistic Sharpe ratio: the
// confidence that the true ratio, a period, is above a benchmark.
func (m moments) sharpeAbove(benchmark float64) float64 {
	sharpe := m.mean / m.deviation
	variance := (1 - m.skew*sharpe + (m.kurtosis-1)/4*sharpe*sharpe) / (m.n - 1)
	if m.deviation == 0 || !(variance > 0) {
		return 0
	}
	return math.Erfc((benchmark-sharpe)/math.Sqrt(2*variance)) / 2
}

// luckiest is the Sharpe ratio to expect of the best of some independent
// variants that have no edge. Real variants overlap, so it errs on the strict side.
func (m moments) luckiest(variants int) float64 {
	if variants < 2 || m.n < 2 {
		return 0
	}
	n := float64(variants)
	quantile := func(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }
	return ((1-eulerGamma)*quantile(1-1/n) + eulerGamma*quantile(1-1/(n*math.E))) / math.Sqrt(m.n-1)
}

// interval bounds the sum of a series by the circular block bootstrap, which
// keeps neighbouring days together. Its seed is fixed, so a rerun agrees.
func interval(xs []float64) (low, high float64) {
	n := len(xs)
	if n == 0 {
		return 0, 0
	}
	block := int(math.Ceil(math.Cbrt(float64(n))))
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
	tail := int(math.Round(resamples * (1 - confidence) / 2))
	return sums[tail], sums[resamples-1-tail]
}
