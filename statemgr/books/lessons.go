package books

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"zqagent/decision/learning"
	"zqagent/decision/strategy"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// Taught replaces the scores of the tokens that it names, and the totals kept
// across tokens, with ones learned elsewhere.
type Taught struct{ learning.Patterns }

// Check returns what is impossible about the patterns, or nil.
func (e *Taught) Check() error {
	if err := checkScores(&e.Patterns); err != nil {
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
	if e.Scope != "" {
		from := strategy.Scope(cmp.Or(s.Status.Timeframe, time.Hour), nil)
		if err := (&Rescoped{From: from, To: e.Scope}).reduce(s, out); err != nil {
			return err
		}
	}
	for symbol, scores := range e.Tokens {
		// The last outcome and the paper account belong to an agent's own clock and books.
		own, taught := s.Patterns.ScoresOf(symbol), *scores
		taught.ScoredAt, taught.LastTrade, taught.Paper, taught.Imported = own.ScoredAt, own.LastTrade, nil, true
		*own = taught
	}
	s.Patterns.Approved, s.Patterns.Vetoed, s.Patterns.Confidence = e.Approved, e.Vetoed, e.Confidence
	s.Patterns.Declined, s.Patterns.VetoedProfit = e.Declined, e.VetoedProfit
	s.Patterns.DeclinedProfit = e.DeclinedProfit
	out.changed |= chPatterns
	return nil
}

func (s *State) learnFromTrade(trip *trade.RoundTrip, thesis trade.Thesis, out *Commit) {
	scores, id := s.Patterns.ScoresOf(trip.Symbol), trip.ID.Hex()
	cursor := s.cursor(trip.Symbol)
	if scores.LastTrade == id || slices.Contains(cursor.Taught, trip.ID) {
		return
	}
	scores.LastTrade, cursor.Taught = id, lists.Last(append(cursor.Taught, trip.ID), confirmedKept/2)
	out.changed |= chCursors
	s.Patterns.Learn(trip.Symbol, trip.Setup, trip.Return(), thesis.Confidence, trip.ClosedAt, learning.RealTrade)
	if scores.Paper == nil {
		s.Patterns.Approved.Add(trip.Return())
	}
	out.changed |= chPatterns
}

// shelvedKept is how many other scopes keep their scores.
const shelvedKept = 4

// Rescoped says which strategy and timeframe are traded from now on. Scores belong
// to the ones that earned them, so those of another scope are shelved, and the
// new scope's own come back. What is open began under the old one, and teaches nothing.
type Rescoped struct {
	// From is the scope of scores that name none, as those of format 1 do.
	From string `json:"from"`
	To   string `json:"to"`
}

func (e *Rescoped) reduce(s *State, out *Commit) error {
	if e.From == "" || e.To == "" {
		return errors.New("a scope needs a name")
	}
	s.Patterns.Scope = cmp.Or(s.Patterns.Scope, e.From)
	out.changed |= chPatterns
	if s.Patterns.Scope == e.To {
		return nil
	}
	old := s.Patterns
	for _, scores := range old.Tokens {
		scores.Paper = nil // it starts level with the real account again, if it returns
	}
	s.Patterns = learning.Patterns{Scope: e.To, Tokens: map[string]*learning.Scores{}}
	if i := slices.IndexFunc(s.Shelved, func(p learning.Patterns) bool { return p.Scope == e.To }); i >= 0 {
		s.Patterns = s.Shelved[i]
		s.Shelved = slices.Delete(s.Shelved, i, i+1)
	}
	if len(old.Tokens) > 0 {
		s.Shelved = lists.Last(append(s.Shelved, old), shelvedKept)
	}
	for _, p := range s.Positions {
		p.Unscored = true
	}
	for _, cursor := range s.Cursors {
		cursor.StoppedAt = 0
	}
	clear(s.Shadows)
	s.Equity.Valued = false // it may not have been valued meanwhile
	out.changed |= chShelved | chCursors | chPositions | chShadows | chEquity
	return nil
}

// ScoredTrips returns the recent round trips of a token that its scores were taught, oldest first.
func (s *State) ScoredTrips(symbol string) (trips []trade.RoundTrip) {
	scores := s.Patterns.Tokens[symbol]
	if scores == nil {
		return nil
	}
	taught := 0
	for _, record := range scores.Setups {
		taught += record.Outcomes - record.Shadows - record.History + record.Traded
	}
	for _, trip := range s.Performance.Recent {
		if trip.Symbol == symbol && trip.Reason != trade.ForceExit && trip.Reason != trade.OwnerSale {
			trips = append(trips, trip)
		}
	}
	return lists.Last(trips, taught) // earlier ones were made under another strategy
}
