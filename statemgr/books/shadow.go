package books

import (
	"errors"
	"fmt"

	"zqagent/decision/learning"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// ShadowCause says why a buy is followed on paper only.
type ShadowCause string

// The causes of a shadow.
const (
	ShadowVetoed     ShadowCause = "vetoed"     // proposed in a failed setup
	ShadowProbe      ShadowCause = "probe"      // opened by code, so that a veto can lift
	ShadowUnfunded   ShadowCause = "unfunded"   // approved while the funding gate is shut
	ShadowDeclined   ShadowCause = "declined"   // proposed by the strategy, and not confirmed by the model
	ShadowUnanswered ShadowCause = "unanswered" // the same, where the model gave no valid answer
	ShadowRejected   ShadowCause = "rejected"   // rejected by the operator
	ShadowExpired    ShadowCause = "expired"    // not approved in time
)

// Shadow is a buy of a model that has no strategy, followed on paper with the exits and costs
// of a real one.
type Shadow struct {
	trade.Entry
	Setup      uint8       `json:"setup"`
	Cause      ShadowCause `json:"cause"`
	Confidence int         `json:"confidence"`
	// Fees and Gas are a round trip's costs, as fractions of the proceeds and
	// of the stake.
	Fees float64 `json:"fees"`
	Gas  float64 `json:"gas"`
	// Size is what the buy would have spent, in the base, or 0 where that is not known.
	Size float64 `json:"size,omitempty"`
	// Decision is the one that did not buy.
	Decision trade.ID `json:"decision,omitzero"`
}

// Return is what the buy would have made if sold at a price, as a fraction and after all costs.
func (s *Shadow) Return(price float64) float64 {
	return float64(price/s.Reference*(1-s.Fees)) - 1 - s.Gas
}

const followedKept = 100

// Followed is what a buy that was held back would have made.
type Followed struct {
	Decision trade.ID         `json:"decision"`
	Symbol   string           `json:"token"`
	Cause    ShadowCause      `json:"cause"`
	ClosedAt int64            `json:"closed_at"`
	Reason   trade.ExitReason `json:"reason"`
	Return   float64          `json:"return"` // after all costs, as a fraction
}

func (s *Shadow) check() error {
	if !finite(s.Fees, s.Gas, s.Size) || s.Size < 0 || s.Fees < 0 || s.Gas < 0 {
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
	s.Shadows[e.Symbol] = new(e.Shadow)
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
	r := shadow.Return(e.Price)
	s.Patterns.Learn(e.Symbol, shadow.Setup, r, shadow.Confidence, e.Time, learning.OnPaper)
	if shadow.Cause == ShadowUnfunded {
		s.Patterns.Approved.Add(r)
	}
	if shadow.Cause != ShadowProbe {
		s.tallyHeldBack(shadow.Cause, r, float64(r*shadow.Size))
		s.noteFollowed(Followed{shadow.Decision, e.Symbol, shadow.Cause, e.Time, e.Reason, r}, out)
	}
	delete(s.Shadows, e.Symbol)
	out.changed |= chShadows | chPatterns
	return nil
}

// tallyHeldBack adds up the return and the profit that a buy would have made.
func (s *State) tallyHeldBack(cause ShadowCause, r, profit float64) {
	switch cause {
	case ShadowVetoed:
		s.Patterns.Vetoed.Count(r)
		s.Patterns.VetoedProfit += profit
	case ShadowDeclined, ShadowUnanswered, ShadowRejected, ShadowExpired:
		s.Patterns.Declined.Count(r)
		s.Patterns.DeclinedProfit += profit
	}
}

func (s *State) noteFollowed(followed Followed, out *Commit) {
	s.Followed = lists.Last(append(s.Followed, followed), followedKept)
	out.changed |= chFollowed
}
