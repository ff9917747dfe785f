package books

import (
	"errors"
	"fmt"
	"slices"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// Proposal is a buy that has passed its gates, or an assistant's sale, and waits for the operator.
type Proposal struct {
	DecisionRecord
	// Quote is what its order would have fetched, and PoolPrice the pool's price then.
	Quote     trade.Amount `json:"quote"`
	PoolPrice float64      `json:"pool_price"`
	// Stop and Target are the prices at which it would be sold, by every rule. 0 is none.
	Stop   float64 `json:"stop_price"`
	Target float64 `json:"target_price"`
	// Position is the one that it adds to, or zero.
	Position trade.ID `json:"position,omitzero"`
	Standing Standing `json:"standing"`
	// Shadow follows it on paper if it is not made, and has its costs.
	Shadow Shadow `json:"shadow"`
	// Expires is by the wall clock. Life is the same span, in seconds of block time.
	Expires int64 `json:"expires"`
	Life    int64 `json:"life"`
}

// Noun is the word for a trade with that action.
func Noun(action trade.Action) string {
	if action == trade.Sell {
		return "sale"
	}
	return "buy"
}

func (p *Proposal) check(s *State) error {
	hasOrder := p.Order != nil && p.Order.Action == p.Action && p.Order.ID == p.ID && p.Order.Token.Symbol == p.Symbol
	if !hasOrder || !finite(p.Price, p.PoolPrice, p.Stop, p.Target) {
		return errors.New("a proposal needs its order")
	}
	if err := (&Attempt{Order: p.Order}).check(s); err != nil || p.Action == trade.Sell {
		return err
	}
	return p.Shadow.check()
}

func checkProposals(s *State) (err error) {
	for symbol, p := range s.Proposals {
		if p == nil || p.Symbol != symbol {
			return fmt.Errorf("the proposal of %s is not that token's", symbol)
		}
		err = errors.Join(err, p.check(s))
	}
	return err
}

// Proposed sets a buy waiting, in a token that has none.
type Proposed struct{ Proposal }

func (e *Proposed) reduce(s *State, out *Commit) error {
	if s.Proposals[e.Symbol] != nil {
		return fmt.Errorf("a buy of %s waits already", e.Symbol)
	}
	if err := e.check(s); err != nil {
		return err
	}
	p := e.Proposal
	p.Order, p.Trace = new(*p.Order), slices.Clone(p.Trace)
	s.Proposals[e.Symbol] = &p
	out.changed |= chProposals
	return nil
}

// Resolved ends a buy's wait. With a cause, the buy is followed on paper, unless the
// token has a position or a shadow already.
type Resolved struct {
	Symbol string      `json:"symbol"`
	Cause  ShadowCause `json:"cause,omitempty"`
}

func (e *Resolved) reduce(s *State, out *Commit) error {
	p := s.Proposals[e.Symbol]
	if p == nil {
		return fmt.Errorf("no buy of %s waits", e.Symbol)
	}
	switch earlier := s.Shadows[e.Symbol]; {
	case e.Cause == "" || p.Provider == AssistantProvider || s.Positions[e.Symbol] != nil || p.Position != trade.ID{}:
	case s.Paper(e.Symbol) != nil:
		if err := (&HeldBack{e.Symbol, e.Cause, p.ID, p.Time, p.Shadow.Size}).reduce(s, out); err != nil {
			return err
		}
	case earlier == nil:
		shadow := p.Shadow
		shadow.Cause, s.Shadows[e.Symbol] = e.Cause, &shadow
	case earlier.Cause == ShadowExpired: // the same trade, asked about again
		earlier.Cause = e.Cause
	}
	delete(s.Proposals, e.Symbol)
	out.changed |= chProposals | chShadows
	return nil
}

// WhyNotWaiting says what became of a buy that does not wait, where that is known.
func (s *State) WhyNotWaiting(isIt func(trade.ID) bool) string {
	ended, found := s.LastReply(func(r Reply) bool {
		return !r.Refused && r.Command != CommandPropose && r.Decision != trade.ID{} && isIt(r.Decision)
	})
	switch {
	case !found:
		return "no buy with that id waits; zqagent status lists those that do"
	case ended.Command == CommandApprove:
		return "it was approved already, at " + plain.Stamp(ended.Time)
	}
	return "at " + plain.Stamp(ended.Time) + " " + ended.Text
}
