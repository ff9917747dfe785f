package stats

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

const (
	resamples = 2000
	// confidence is that of the interval, and what the Sharpe ratio must reach.
	confidence = 0.95
	// retryConfidence takes its place after the first try. Deflation allows for the luckiest of so many
	// variants at once. Someone who tries them in turn gets a verdict each time, and those chances add up.
	retryConfidence = 0.99
	// SampleMin is the fewest days that say anything: both tests lean on large samples.
	SampleMin = 30
	// SwapsMin is the fewest swaps: those of as many plain trades.
	SwapsMin = 2 * SampleMin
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
	// Text is Summary, which has the finding in plain words, and then what each of the Tests says.
	Text    string `json:"text"`
	Summary string `json:"summary"`
	// Tests has those that failed first. It is empty where there was too little to test.
	Tests []Test `json:"tests"`
	// ProfitLow and ProfitHigh bound the total profit, in the base, at 95%.
	ProfitLow  float64 `json:"profit_low"`
	ProfitHigh float64 `json:"profit_high"`
	// Probabilistic is the confidence that the true Sharpe ratio is above 0, and
	// Deflated that it is above the best that luck gives so many Variants.
	Probabilistic float64 `json:"probabilistic_sharpe"`
	Deflated      float64 `json:"deflated_sharpe"`
	Variants      int     `json:"variants"`
}

// Test is one of the two that a result must pass to count as earned.
type Test struct {
	// Name is profit_interval or sharpe.
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Text   string `json:"text"`
}

// Points returns the text of each test.
func (v *Verdict) Points() []string { return lists.Map(v.Tests, func(t Test) string { return t.Text }) }

// Sample is what a verdict rests on.
type Sample struct {
	// Daily has each day's profit in the base or, where Wallet is set, its return as a fraction.
	Daily []float64
	// Wallet is the starting balance that the returns compound.
	Wallet float64
	Base   string
	// Swaps counts buys and sales, since a strategy may trade much and seldom sell everything.
	Swaps int
	// Holding says how holding did, and follows the finding.
	Holding string
	// BeyondLending is set where the days are of what was made beyond lending everything.
	BeyondLending bool
	// Variants is how many were tried, this one included.
	Variants int
	// Confidence, unless 0, is what the Sharpe ratio must reach in place of 95%.
	Confidence float64
}

// JudgeLuck gives the verdict on a sample.
func JudgeLuck(s Sample) Verdict {
	m, needed := MomentsOf(s.Daily), cmp.Or(s.Confidence, confidence)
	if s.Variants > 1 {
		needed = max(needed, retryConfidence)
	}
	v := Verdict{
		Variants: max(s.Variants, 1), Probabilistic: m.sharpeAbove(0), Deflated: m.sharpeAbove(m.luckiest(s.Variants)),
	}
	v.ProfitLow, v.ProfitHigh = s.profitInterval()
	v.Tests = []Test{v.intervalTest(s.Base), v.sharpeTest(needed)}
	caution := ""
	switch interval, sharpe := v.Tests[0].Passed, v.Tests[1].Passed; {
	case s.Swaps < SwapsMin || len(s.Daily) < SampleMin:
		v.Finding, v.Tests = TooLittle, []Test{}
		v.Summary = "Too little to tell from luck: " + s.shortfall() + "."
	case v.ProfitHigh < 0:
		v.Finding, v.Summary = Lost, "It lost more than bad luck explains."
	case interval && sharpe:
		v.Finding, v.Summary = Earned, "It earned more than luck explains, on these candles."
		caution = "A rising market can give such a result by itself, and it promises nothing about the future."
	default:
		v.Finding, v.Summary = Luck, "This result cannot be told from luck."
		if interval {
			slices.Reverse(v.Tests)
		}
	}
	if s.BeyondLending && v.Finding != TooLittle {
		v.Summary = summariesBeyondLending[v.Finding]
		for i := range v.Tests {
			v.Tests[i].Text = wordsBeyondLending.Replace(v.Tests[i].Text)
		}
	}
	v.Summary = sentences(v.Summary, s.Holding, caution)
	v.Text = sentences(v.Summary, sentences(v.Points()...))
	return v
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// shortfall names only what is lacking.
func (s *Sample) shortfall() string {
	switch days := len(s.Daily); {
	case days >= SampleMin:
		return fmt.Sprintf("a verdict needs %d swaps, and this has %d", SwapsMin, s.Swaps)
	case s.Swaps >= SwapsMin:
		return fmt.Sprintf("a verdict needs %d days, and this has %d", SampleMin, days)
	default:
		return fmt.Sprintf("a verdict needs %d swaps and %d days, and this has %d and %d", SwapsMin, SampleMin,
			s.Swaps, days)
	}
}

func (v *Verdict) intervalTest(base string) Test {
	outcome := "Failed the test of profit: the same days in another mix could well have lost money."
	switch {
	case v.ProfitLow > 0:
		outcome = "Passed the test of profit: the same days in another mix would still have made money."
	case v.ProfitHigh < 0:
		outcome = "Failed the test of profit: the same days in another mix would still have lost money."
	}
	return Test{"profit_interval", v.ProfitLow > 0,
		fmt.Sprintf("%s The 95%% bootstrap interval is %s to %s %s, and all of it must be above 0.",
			outcome, plain.Money(v.ProfitLow), plain.Money(v.ProfitHigh), base)}
}

// Percent writes a confidence. Rounding down keeps one that just fails from reading as what is needed.
func Percent(confidence float64) string { return plain.Fixed(math.Floor(1000*confidence)/10, 1) + "%" }

func (v *Verdict) sharpeTest(needed float64) Test {
	passed := v.Deflated >= needed
	outcome := "Failed the test of steadiness: its daily results swing too much to be sure of a gain."
	if passed {
		outcome = "Passed the test of steadiness: its gain is large beside its daily swings."
	} else if v.Probabilistic >= needed {
		outcome = "Failed the test of steadiness: the luckiest of so many variants could look as good."
	} else if v.Probabilistic < 0.5 {
		outcome = "Failed the test of steadiness: its average day made no money."
	}
	text := outcome + " The probabilistic Sharpe ratio is " + Percent(v.Probabilistic)
	if v.Variants > 1 {
		text += fmt.Sprintf(", and %s once deflated for %d variants", Percent(v.Deflated), v.Variants)
	}
	return Test{"sharpe", passed, text + fmt.Sprintf("; it must reach %.0f%%.", 100*needed)}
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
