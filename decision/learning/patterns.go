package learning

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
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
	// Approved scores every entry of a model without a strategy that the veto let through, funded or not.
	Approved Evidence `json:"approved"`
	// Vetoed tallies what the vetoed buys would have made.
	Vetoed Tally `json:"vetoed"`
	// Declined tallies what the buys would have made that the model or the operator declined.
	Declined Tally `json:"declined,omitzero"`
	// VetoedProfit and DeclinedProfit are the same in the base, at the sizes that the buys would have had.
	VetoedProfit   float64 `json:"vetoed_profit"`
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
	// Shadows, History and Real count its trades on paper, in the history before the start, and with money.
	Shadows int `json:"shadows"`
	History int `json:"history,omitempty"`
	Real    int `json:"real,omitempty"`
	// Won and Lost add up its outcomes' gains, and Open is what its open lots have made.
	Won  float64 `json:"won,omitempty"`
	Lost float64 `json:"lost,omitempty"`
	Open float64 `json:"open,omitempty"`
	// Unsized is set where Won and Lost leave some outcomes out.
	Unsized bool `json:"unsized,omitempty"`
}

// Name names the pattern, as in "WETH: uptrend, overbought, calm".
func (p Pattern) Name() string { return p.Setup.Name(p.Symbol) }

// Gain is what all its buys have made, open ones too.
func (p Pattern) Gain() float64 { return p.Won + p.Lost + p.Open }

// Sources says where its trades are from, as in "12 from history, 3 on paper, 2 real".
func (p Pattern) Sources() string {
	sources := fmt.Sprintf("%d on paper, %d real", p.Shadows, p.Real)
	if p.History > 0 {
		return fmt.Sprintf("%d from history, %s", p.History, sources)
	}
	return sources
}

// Get judges one setup, whether its evidence is its own or its neighbours'.
func (p *Patterns) Get(symbol string, setup market.Setup) Pattern {
	scores := p.Tokens[symbol]
	pattern := Pattern{Symbol: symbol, Setup: setup, Verdict: scores.Verdict(setup)}
	if scores != nil {
		record := &scores.Setups[setup]
		pattern.Score, pattern.Tally, pattern.Shadows = record.Score(), record.Tally, record.Shadows
		pattern.History, pattern.Won, pattern.Lost = record.History, record.Won, record.Lost
		pattern.Real = record.Outcomes - record.Shadows - record.History + record.Traded
		pattern.Unsized = scores.Unsized
		pattern.Open = scores.Paper.OpenGain(func(bought market.Setup) bool { return bought == setup })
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

// Learn takes the return of a real trade or a shadow, after all costs and as a fraction.
// Where a strategy is followed on paper, it is counted and not scored.
func (p *Patterns) Learn(symbol string, setup uint8, r float64, confidence int, at int64, source Source) {
	if scores := p.ScoresOf(symbol); scores.Paper == nil {
		scores.Add(market.Setup(setup), r, source)
		scores.ScoredAt = max(scores.ScoredAt, at)
	} else if source == RealTrade {
		scores.Setups[setup].Traded++
	}
	if confidence > 0 {
		p.Confidence[min(confidence/10, confidenceBands-1)].Count(r)
	}
}

// Funding is the evidence that the funding gate goes by: that of the paper accounts, if there are any.
func (p *Patterns) Funding() (all Evidence) {
	followed := false
	for _, symbol := range slices.Sorted(maps.Keys(p.Tokens)) {
		if s := p.Tokens[symbol]; s.Paper != nil || s.Imported && s.StakeShare != 0 {
			all, followed = Evidence{all.Sum + s.Approved.Sum, all.Squares + s.Approved.Squares}, true
		}
	}
	if !followed {
		return p.Approved
	}
	return all
}

// Lessons are what one agent or backtest learned, in a form that another can take.
type Lessons struct {
	// Timeframe and Base are what the setups and returns were measured in.
	Timeframe time.Duration `json:"timeframe_ns"`
	Base      string        `json:"base"`
	Patterns  Patterns      `json:"patterns"`
}
