// Package learning scores setups by the outcomes of their trades, real or on
// paper, and says which have failed and which succeed.
package learning

import (
	"math"

	"zqagent/market"
)

const (
	// halfLifeOutcomes is how many later outcomes halve an outcome's weight.
	halfLifeOutcomes = 200
	// neighbourWeight is what an outcome counts for in a setup that differs
	// from its own in one factor.
	neighbourWeight = 0.1
	// OutcomesBeforeVeto keeps one first loss from vetoing all 27 setups.
	OutcomesBeforeVeto = 10
	// SuccessfulScore is the score from which a setup is successful.
	SuccessfulScore = 2
	fundedScore     = 1
)

var (
	fading = math.Pow(0.5, 1.0/halfLifeOutcomes)

	kinship = func() (weights [market.Setups][market.Setups]float64) {
		for a := range weights {
			for b := range weights[a] {
				weights[a][b] = math.Pow(neighbourWeight, float64(market.Setup(a).Distance(market.Setup(b))))
			}
		}
		return weights
	}()
)

// Evidence is a weighted sum of returns, and of their squares.
type Evidence struct {
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
}

// Add takes one outcome's weighted return, and fades the earlier ones.
func (e *Evidence) Add(weighted float64) {
	// The conversions forbid fused multiply-adds, so that events replay to the
	// same bits on every processor.
	e.Sum = float64(e.Sum*fading) + weighted
	e.Squares = float64(e.Squares*fading*fading) + float64(weighted*weighted)
}

// Score is how far the evidence is from nothing, in standard errors.
func (e *Evidence) Score() float64 {
	if e.Squares == 0 {
		return 0
	}
	return e.Sum / math.Sqrt(e.Squares)
}

// Funded reports whether the evidence passes the funding gate.
func (e *Evidence) Funded() bool { return e.Score() >= fundedScore }

// Tally counts outcomes, unweighted.
type Tally struct {
	Outcomes int     `json:"outcomes"`
	Wins     int     `json:"wins"`
	Returns  float64 `json:"returns"` // their sum, as fractions
}

// Count adds a return to a tally.
func (t *Tally) Count(r float64) {
	t.Outcomes++
	t.Returns += r
	if r > 0 {
		t.Wins++
	}
}

// MeanPct is the mean return, as a percentage.
func (t Tally) MeanPct() float64 {
	if t.Outcomes == 0 {
		return 0
	}
	return 100 * t.Returns / float64(t.Outcomes)
}

// SetupRecord is what is known of one setup: evidence pooled with its
// neighbours', and a tally of its own outcomes.
type SetupRecord struct {
	Evidence
	Tally
	Shadows int `json:"shadows"` // how many of its outcomes were on paper
}

// Scores holds one token's 27 setups.
type Scores struct {
	Setups   [market.Setups]SetupRecord `json:"setups"`
	Outcomes int                        `json:"outcomes"`
	ScoredAt int64                      `json:"scored_at"` // when the last outcome closed
	// LastTrade is the id of the last real trade that taught, so that one
	// which is booked again after a reorg teaches once.
	LastTrade string `json:"last_trade,omitempty"`
}

// Add scores one outcome: a return after all costs, as a fraction.
func (s *Scores) Add(setup market.Setup, r float64) {
	for i := range s.Setups {
		s.Setups[i].Add(float64(kinship[setup][i] * r))
	}
	s.Setups[setup].Count(r)
	s.Outcomes++
}

// Verdict is what the evidence says of a setup.
type Verdict string

// The three verdicts.
const (
	Unproven    Verdict = "unproven"
	FailedSetup Verdict = "failed"
	Successful  Verdict = "successful"
)

// Verdict judges a setup. Buys in a failed one are vetoed. s may be nil.
func (s *Scores) Verdict(setup market.Setup) Verdict {
	if s == nil {
		return Unproven
	}
	switch score := s.Setups[setup].Score(); {
	case score < 0 && s.Outcomes >= OutcomesBeforeVeto:
		return FailedSetup
	case score >= SuccessfulScore:
		return Successful
	}
	return Unproven
}
