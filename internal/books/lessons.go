package books

import (
	"errors"

	"zqagent/internal/learning"
	"zqagent/trade"
)

// Taught replaces the scores of the tokens that it names, and the totals kept
// across tokens, with ones learned elsewhere.
type Taught struct{ learning.Patterns }

// Check returns what is impossible about the patterns, or nil.
func (e *Taught) Check() error {
	if err := checkPatterns(&State{Patterns: e.Patterns}); err != nil {
		return err
	}
	possible := func(t learning.Tally) bool { return t.Wins >= 0 && t.Wins <= t.Outcomes && finite(t.Returns) }
	ok := possible(e.Vetoed) && finite(e.Approved.Sum, e.Approved.Squares) && e.Approved.Squares >= 0
	for _, tally := range e.Confidence {
		ok = ok && possible(tally)
	}
	for _, scores := range e.Tokens {
		outcomes := 0
		for _, record := range scores.Setups {
			ok, outcomes = ok && possible(record.Tally), outcomes+record.Outcomes
		}
		ok = ok && outcomes == scores.Outcomes
	}
	if !ok {
		return errors.New("its counts of outcomes are impossible")
	}
	return nil
}

func (e *Taught) reduce(s *State, out *Commit) error {
	if err := e.Check(); err != nil {
		return err
	}
	for symbol, scores := range e.Tokens {
		// The time and id of the last outcome belong to this agent's own clock and books.
		own := learning.ScoresOf(&s.Patterns, symbol)
		own.Setups, own.Outcomes = scores.Setups, scores.Outcomes
	}
	s.Patterns.Approved, s.Patterns.Vetoed, s.Patterns.Confidence = e.Approved, e.Vetoed, e.Confidence
	out.changed |= chPatterns
	return nil
}

func (s *State) learnFromTrade(trip *trade.RoundTrip, thesis trade.Thesis, out *Commit) {
	scores, id := learning.ScoresOf(&s.Patterns, trip.Symbol), trip.ID.Hex()
	if scores.LastTrade == id {
		return
	}
	scores.LastTrade = id
	learning.Learn(&s.Patterns, trip.Symbol, trip.Setup, trip.Return(), thesis.Confidence, trip.ClosedAt)
	s.Patterns.Approved.Add(trip.Return())
	out.changed |= chPatterns
}
