package learning

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"zqagent/market"
)

// confidenceBands splits confidence into 0–9, 10–19, … 90–100.
const confidenceBands = 10

// Patterns is what the agent has learned.
type Patterns struct {
	// Scope names the timeframe and the strategy that the scores were earned under.
	Scope  string             `json:"scope,omitempty"`
	Tokens map[string]*Scores `json:"tokens"`
	// Approved scores every entry that the veto let through, funded or not.
	Approved Evidence `json:"approved"`
	// Vetoed tallies what the vetoed buys would have made.
	Vetoed Tally `json:"vetoed"`
	// Declined tallies what the buys would have made that the model or the operator declined.
	Declined Tally `json:"declined,omitzero"`
	// VetoedProfit and DeclinedProfit are the same in the base, at the sizes that the buys would have had.
	VetoedProfit   float64 `json:"vetoed_profit,omitempty"`
	DeclinedProfit float64 `json:"declined_profit,omitempty"`
	// Confidence tallies outcomes by the confidence of their buy, in tens.
	Confidence [confidenceBands]Tally `json:"confidence"`
}

// Pattern is one setup of one token, judged.
type Pattern struct {
	Symbol  string       `json:"token"`
	Setup   market.Setup `json:"setup"`
	Score   float64      `json:"score"`
	Verdict Verdict      `json:"status"`
	Tally
	Shadows int `json:"shadows"`
}

// Name names the pattern, as in "WETH: uptrend, overbought, calm".
func (p Pattern) Name() string { return p.Setup.Name(p.Symbol) }

// Get judges one setup, whether its evidence is its own or its neighbours'.
func (p *Patterns) Get(symbol string, setup market.Setup) Pattern {
	scores := p.Tokens[symbol]
	pattern := Pattern{Symbol: symbol, Setup: setup, Verdict: scores.Verdict(setup)}
	if scores != nil {
		record := &scores.Setups[setup]
		pattern.Score, pattern.Tally, pattern.Shadows = record.Score(), record.Tally, record.Shadows
	}
	return pattern
}

// List returns the setups that have outcomes of their own and one of the given
// verdicts, strongest first.
func (p *Patterns) List(verdicts ...Verdict) []Pattern {
	var list []Pattern
	for symbol, scores := range p.Tokens {
		for setup := range market.Setup(market.Setups) {
			if scores.Setups[setup].Outcomes > 0 && slices.Contains(verdicts, scores.Verdict(setup)) {
				list = append(list, p.Get(symbol, setup))
			}
		}
	}
	slices.SortFunc(list, func(a, b Pattern) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Score), math.Abs(a.Score)),
			cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.Setup, b.Setup))
	})
	return list
}

// ScoresOf returns a token's scores, which it starts if there are none.
func (p *Patterns) ScoresOf(symbol string) *Scores {
	if p.Tokens[symbol] == nil {
		p.Tokens[symbol] = &Scores{}
	}
	return p.Tokens[symbol]
}

// Learn takes one outcome: a return after all costs, as a fraction.
func (p *Patterns) Learn(symbol string, setup uint8, r float64, confidence int, at int64) {
	scores := p.ScoresOf(symbol)
	scores.Add(market.Setup(setup), r)
	scores.ScoredAt = max(scores.ScoredAt, at)
	if confidence > 0 {
		p.Confidence[min(confidence/10, confidenceBands-1)].Count(r)
	}
}

// Lessons are what one agent or backtest learned, in a form that another can take.
type Lessons struct {
	// Timeframe and Base are what the setups and returns were measured in.
	Timeframe time.Duration `json:"timeframe_ns"`
	Base      string        `json:"base"`
	Patterns  Patterns      `json:"patterns"`
}

// Scope names a timeframe and a strategy, whose fingerprint is empty if there is none.
func Scope(timeframe time.Duration, fingerprint string) string {
	return strings.TrimSpace(timeframe.String() + " " + fingerprint)
}
