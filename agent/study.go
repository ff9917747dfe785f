package agent

import (
	"zqagent/agent/risk"
	"zqagent/decision/learning"
	"zqagent/decision/strategy"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// study follows the strategy on paper, and primes its scores from history. It runs after the
// exits, and its troubles are alerts, so that it can hold up no trade.
type study struct {
	*shared
	program *strategy.Program
	// follows is unset where there is no strategy, or nothing has a use for its paper account.
	follows bool
	terms   learning.Terms
}

func newStudy(s *shared, program *strategy.Program, modelDecidesAlone bool) *study {
	return &study{
		shared: s, program: program, follows: !modelDecidesAlone && (s.Learning || s.hasModel() || s.Approval),
		terms: learning.Terms{
			Period: s.period, Keys: program.Keys(), Exits: s.Exits, Stake: s.Stake.Float(), Tokens: len(s.Tokens),
			MaxCostPct: s.Protections.MaxCostPct, Vetoes: !s.VetoOff,
		},
	}
}

// take follows the candle that a token's runner has just taken.
func (s *study) take(c *cycle, t *decider, candle *market.Candle, newest bool) {
	first := t.indicators.Len() == 1
	if !s.follows && !first || t.exitOnly {
		return
	}
	s.updateTerms(c, t, newest)
	var err error
	if s.follows {
		err = s.follow(c, t, candle, first, newest)
	} else if state := s.books.State(); state.Paper(t.Symbol) != nil {
		scores := *state.Patterns.Tokens[t.Symbol]
		scores.Paper = nil
		err = s.books.Apply(&books.Primed{Symbol: t.Symbol, Scores: &scores})
	}
	if err != nil {
		s.alerts.raise("paper "+t.Symbol, "the strategy cannot be followed on paper in "+t.Symbol+": "+err.Error())
	}
}

// updateTerms takes today's costs, and the capital. A backtest has no deposits, so it counts that once.
func (s *study) updateTerms(c *cycle, t *decider, newest bool) {
	seen := &c.look.Tokens[t.index]
	_, gas := c.look.RoundTripCost(seen, 1)
	s.terms.Costs = learning.Costs{Fee: seen.Fee, Gas: gas / 2}
	if !(s.terms.Capital > 0) || newest && !s.parts.Await {
		state := s.books.State()
		profit, equity := state.ProfitAt(state.MarketPrice)
		s.terms.Capital = equity - profit - state.Performance.Interest.Total.Float()
	}
}

func (s *study) follow(c *cycle, t *decider, candle *market.Candle, first, newest bool) error {
	state := s.books.State()
	scores, setup := state.Patterns.Tokens[t.Symbol], func() market.Setup { return t.indicators.Reading().Setup }
	// A start that found no usable history, and has learned nothing since, is tried again.
	if t.primer == nil && (scores == nil || scores.Paper == nil ||
		first && scores.Outcomes == 0 && scores.Priming.WhyNot != "" && !scores.Paper.Holding()) {
		t.primer = learning.NewPrimer()
	}
	if t.primer != nil {
		if candle.Time+2*s.period <= c.look.Time {
			t.primer.Take(&s.terms, t.runner, candle, setup)
			return nil
		}
		if err := s.start(t, candle); err != nil {
			return err
		}
	}
	paper := state.Paper(t.Symbol)
	if candle.Time <= paper.Candle || !t.indicators.Ready() {
		return nil
	}
	if newest && !c.look.Tokens[t.index].Trusted() {
		return nil // the paper account sees a gap there
	}
	moved := &t.moved
	if !newest {
		if cursor := state.Cursors[t.Symbol]; cursor != nil && candle.Time <= cursor.Candle && !paper.Holding() {
			return nil // it was followed before the restart, and moved nothing
		}
		moved = new(books.PaperMoved) // each event must last until the commit
	}
	if moved.Symbol = t.Symbol; !s.terms.Follow(paper, t.runner, candle, setup, &moved.Move) {
		return nil
	}
	return s.books.Apply(moved)
}

// start ends a token's priming at the first candle that is not history.
func (s *study) start(t *decider, candle *market.Candle) error {
	state, primer := s.books.State(), t.primer
	t.primer = nil
	cursor, tokens := state.Cursors[t.Symbol], float64(max(len(state.Patterns.Tokens), 1))
	account := learning.Real{
		Scores: state.Patterns.Tokens[t.Symbol], Position: state.Positions[t.Symbol],
		Stopped: cursor != nil && cursor.StoppedAt != 0, Trips: state.ScoredTrips(t.Symbol),
		Approved: learning.Evidence{
			Sum: state.Patterns.Approved.Sum / tokens, Squares: state.Patterns.Approved.Squares / tokens,
		},
	}
	scores := primer.Start(&s.terms, s.program, candle, account)
	if why := scores.Priming.WhyNot; why != "" && s.Learning {
		s.parts.Log.Info(t.Symbol + " starts unprimed, since " + why)
	}
	return s.books.Apply(&books.Primed{Symbol: t.Symbol, Scores: scores})
}

// noteHeldBack follows up a decision that kept the real account out of the strategy's position.
func (d *decisions) noteHeldBack(c *cycle, t *decider) error {
	q := &t.question
	var cause books.ShadowCause
	switch {
	case t.decided.Gate == risk.GateVeto:
		cause = books.ShadowVetoed
	case !q.strategyBuys:
		return nil
	case q.answer.Error != "":
		cause = books.ShadowUnanswered
	case q.answer.Action != trade.Buy || t.decided.Gate == risk.GateConfidence:
		cause = books.ShadowDeclined
	default:
		return nil
	}
	state := d.books.State()
	paper := state.Paper(t.Symbol)
	if !paper.Holding() || paper.Missed.Cause == string(cause) || state.Positions[t.Symbol] != nil {
		return nil
	}
	size := d.stake
	if !d.program.IsFallback {
		buy, err := t.runner.Buy(new(d.flatAccount()))
		if err == nil && buy.Size > 0 {
			size = buy.Size
		}
		size = min(size, d.funds.Cash) // as its order would have been cut
	}
	return d.books.Apply(&books.HeldBack{Symbol: t.Symbol, Cause: cause, Decision: q.ID, Time: c.look.Time, Size: size})
}

// wasDeclined reports whether the strategy's present trade was declined, so that nobody
// need be asked about it again.
func (d *decisions) wasDeclined(state *books.State, t *decider) bool {
	paper := state.Paper(t.Symbol)
	if paper == nil || t.reading.Candle.Time >= paper.Missed.Since+risk.HeldBackCandlesMax*d.period {
		return false
	}
	cause := books.ShadowCause(paper.Missed.Cause)
	return cause == books.ShadowRejected || cause == books.ShadowDeclined && d.confirms()
}
