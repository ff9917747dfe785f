package statemgr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"zqagent/market"
	"zqagent/trade"
)

// confidenceBands splits confidence into 0–9, 10–19, … 90–100.
const confidenceBands = 10

// Patterns is what the agent has learned.
type Patterns struct {
	Tokens map[string]*Scores `json:"tokens"`
	// Approved scores every entry that the veto let through, funded or not.
	Approved Evidence `json:"approved"`
	// Vetoed tallies what the vetoed buys would have made.
	Vetoed Tally `json:"vetoed"`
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
		return cmp.Or(cmp.Compare(math.Abs(b.Score), math.Abs(a.Score)), cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.Setup, b.Setup))
	})
	return list
}

func (p *Patterns) scores(symbol string) *Scores {
	if p.Tokens[symbol] == nil {
		p.Tokens[symbol] = &Scores{}
	}
	return p.Tokens[symbol]
}

func (p *Patterns) learn(symbol string, setup uint8, r float64, confidence int, at int64) {
	scores := p.scores(symbol)
	scores.Add(market.Setup(setup), r)
	scores.ScoredAt = max(scores.ScoredAt, at)
	if confidence > 0 {
		p.Confidence[min(confidence/10, confidenceBands-1)].add(r)
	}
}

func (s *State) learnFromTrade(trip *trade.RoundTrip, thesis trade.Thesis, out *Commit) {
	scores, id := s.Patterns.scores(trip.Symbol), trip.ID.Hex()
	if scores.LastTrade == id {
		return
	}
	scores.LastTrade = id
	s.Patterns.learn(trip.Symbol, trip.Setup, trip.Return(), thesis.Confidence, trip.ClosedAt)
	s.Patterns.Approved.Add(trip.Return())
	out.changed |= chPatterns
}

// ShadowCause says why a buy is followed on paper only.
type ShadowCause string

// The causes of a shadow.
const (
	ShadowVetoed   ShadowCause = "vetoed"   // proposed in a failed setup
	ShadowProbe    ShadowCause = "probe"    // opened by code, so that a veto can lift
	ShadowUnfunded ShadowCause = "unfunded" // approved while the funding gate is shut
)

// Shadow is a buy followed on paper, with the exits and costs of a real one.
type Shadow struct {
	trade.Entry
	Setup      uint8       `json:"setup"`
	Cause      ShadowCause `json:"cause"`
	Confidence int         `json:"confidence"`
	// Fees and Gas are a round trip's costs, as fractions of the proceeds and
	// of the stake.
	Fees float64 `json:"fees"`
	Gas  float64 `json:"gas"`
}

func (s *Shadow) check() error {
	if !finite(s.Fees, s.Gas) || s.Fees < 0 || s.Gas < 0 {
		return errors.New("a shadow's costs are impossible")
	}
	return checkEntry(s.Entry, s.Setup)
}

// ShadowOpened starts a shadow, in a token that has no position and no shadow.
type ShadowOpened struct {
	Symbol string `json:"symbol"`
	Shadow
}

func (e *ShadowOpened) reduce(s *State, out *Commit) error {
	if s.Positions[e.Symbol] != nil || s.Shadows[e.Symbol] != nil {
		return fmt.Errorf("%s already has a trade that will be scored", e.Symbol)
	}
	if err := e.check(); err != nil {
		return err
	}
	shadow := e.Shadow
	s.Shadows[e.Symbol] = &shadow
	out.changed |= chShadows
	return nil
}

// ShadowClosed ends a shadow at a price, and scores it.
type ShadowClosed struct {
	Symbol string           `json:"symbol"`
	Time   int64            `json:"time"`
	Price  float64          `json:"price"`
	Reason trade.ExitReason `json:"reason"`
}

func (e *ShadowClosed) reduce(s *State, out *Commit) error {
	shadow := s.Shadows[e.Symbol]
	if shadow == nil || !(e.Price > 0) || !finite(e.Price/shadow.Reference) {
		return fmt.Errorf("%s has no shadow to close at %v", e.Symbol, e.Price)
	}
	r := float64(e.Price/shadow.Reference*(1-shadow.Fees)) - 1 - shadow.Gas
	s.Patterns.learn(e.Symbol, shadow.Setup, r, shadow.Confidence, e.Time)
	s.Patterns.Tokens[e.Symbol].Setups[shadow.Setup].Shadows++
	switch shadow.Cause {
	case ShadowUnfunded:
		s.Patterns.Approved.Add(r)
	case ShadowVetoed:
		s.Patterns.Vetoed.add(r)
	}
	delete(s.Shadows, e.Symbol)
	out.changed |= chShadows | chPatterns
	return nil
}
