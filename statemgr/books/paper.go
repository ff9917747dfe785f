package books

import (
	"errors"
	"fmt"

	"zqagent/decision/learning"
	"zqagent/market"
	"zqagent/trade"
)

// lotsMax is a lot for each setup, doubted or not.
const lotsMax = 2 * market.Setups

// Paper returns the account in which the strategy trades a token on paper, or nil.
func (s *State) Paper(symbol string) *learning.Paper {
	if scores := s.Patterns.Tokens[symbol]; scores != nil {
		return scores.Paper
	}
	return nil
}

// Primed replaces a token's scores as its paper account starts, or with no account in them, ends.
type Primed struct {
	Symbol string           `json:"symbol"`
	Scores *learning.Scores `json:"scores"`
}

func (e *Primed) reduce(s *State, out *Commit) error {
	if err := checkScores(&learning.Patterns{Tokens: map[string]*learning.Scores{e.Symbol: e.Scores}}); err != nil {
		return err
	}
	s.Patterns.Tokens[e.Symbol] = e.Scores.Clone()
	delete(s.Shadows, e.Symbol)
	out.changed |= chPatterns | chShadows
	return nil
}

// PaperMoved is one candle in a token's paper account.
type PaperMoved struct {
	Symbol string `json:"symbol"`
	learning.Move
}

func (e *PaperMoved) reduce(s *State, out *Commit) error {
	scores := s.Patterns.Tokens[e.Symbol]
	if scores == nil || scores.Paper == nil || e.Candle <= scores.Paper.Candle {
		return fmt.Errorf("%s has no paper account that awaits this candle", e.Symbol)
	}
	valued := !scores.Paper.Holding() || e.Price > 0
	bought := possibleOnPaper(&e.Buy) && possibleOnPaper(&e.Added) && checkMovingLevels(e.MovingLevels) == nil
	if !valued || !bought || e.Sold < 0 || e.Sold > 1 || e.Fee < 0 || e.Fee >= 1 || e.Gas < 0 ||
		!finite(e.Price+e.Sold+e.Peak+e.Stop+e.Fee+e.Gas) {
		return fmt.Errorf("a move of %s on paper is impossible", e.Symbol)
	}
	if missed := scores.Play(&e.Move, learning.OnPaper); missed.Cause != "" {
		r := s.tallyMissed(missed)
		s.noteFollowed(Followed{missed.Decision, e.Symbol, ShadowCause(missed.Cause), e.ClosedAt, e.Reason, r}, out)
	}
	out.changed |= chPatterns
	return nil
}

func possibleOnPaper(buy *learning.Buy) bool {
	return buy.Amount == 0 || buy.Amount > 0 && buy.Amount <= buy.Capital && buy.Price > 0 &&
		buy.Setup < market.Setups && finite(buy.Price+buy.Capital+buy.StopPrice+buy.TargetPrice)
}

// HeldBack says that the real account was kept out of the strategy's position on paper. What
// that makes until it ends, or until a real buy, is what holding back has cost.
type HeldBack struct {
	Symbol   string      `json:"symbol"`
	Cause    ShadowCause `json:"cause"`
	Decision trade.ID    `json:"decision,omitzero"`
	Time     int64       `json:"time"`
	// Size is what the real buy would have spent, in the base.
	Size float64 `json:"size"`
}

func (e *HeldBack) reduce(s *State, out *Commit) error {
	paper := s.Paper(e.Symbol)
	if e.Cause == "" || !(e.Size >= 0) || !finite(e.Size) {
		return errors.New("a buy that was held back needs a cause and a size")
	}
	if !paper.Holding() || paper.Missed.Cause == string(e.Cause) {
		return nil
	}
	out.changed |= chPatterns
	if paper.Missed.Cause == string(ShadowExpired) && e.Cause == ShadowRejected { // the same trade, asked about again
		paper.Missed.Cause = string(e.Cause)
		return nil
	}
	s.endMissed(e.Symbol, out)
	_, worth := paper.Held()
	paper.Missed = learning.Missed{
		Cause: string(e.Cause), Decision: e.Decision, Since: e.Time, Scale: e.Size / worth, Spent: worth,
	}
	return nil
}

// endMissed tallies what the real account has missed of a paper position that goes on.
func (s *State) endMissed(symbol string, out *Commit) {
	if paper := s.Paper(symbol); paper != nil && paper.Missed.Cause != "" {
		s.tallyMissed(paper.Missed)
		paper.Missed = learning.Missed{}
		out.changed |= chPatterns
	}
}

func (s *State) tallyMissed(missed learning.Missed) (r float64) {
	r = missed.Profit / missed.Spent
	s.tallyHeldBack(ShadowCause(missed.Cause), r, float64(missed.Profit*missed.Scale))
	return r
}

func checkPaper(p *learning.Paper) error {
	if p == nil {
		return nil
	}
	ok := len(p.Lots) <= lotsMax && p.Cash >= 0 && finite(p.Cash, p.Missed.Scale, p.Missed.Profit) &&
		(p.Missed.Cause == "" || p.Missed.Spent > 0)
	for _, lot := range p.Lots {
		ok = ok && lot.Setup < market.Setups && lot.Quantity > 0 && lot.Worth > 0 && lot.Spent > 0 &&
			finite(lot.Quantity, lot.Worth, lot.Spent, lot.Profit, lot.Gain)
	}
	if !ok {
		return errors.New("its paper account is impossible")
	}
	return nil
}
