package agent

import (
	"errors"

	"zqagent/decision/strategy"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// settingsChanges carries the books over from a run with other settings.
type settingsChanges struct {
	*shared
	// scope names the timeframe and strategy that scores are now earned under.
	scope string
	// earlierExits are the last run's rules. They are kept until the positions that were
	// opened under them are known.
	earlierExits trade.ExitRules
}

func (s *settingsChanges) configure() { s.scope = strategy.Scope(s.Timeframe, s.Strategy) }

// adopt notices that the last run had other settings.
func (s *settingsChanges) adopt() error {
	state := s.books.State()
	if s.Strategy != nil && state.Status.Exits != s.Exits {
		s.earlierExits = state.Status.Exits
	}
	// This cannot wait for a chain state, since the cycle may store the new rules and get no further.
	err := s.pinEarlierStops()
	if state.Patterns.Scope != s.scope {
		rescoped := &books.Rescoped{From: s.scope, To: s.scope}
		if ran := state.Status.Timeframe; ran != 0 {
			rescoped.From = strategy.Scope(ran, nil)
		}
		err = errors.Join(err, s.books.Apply(rescoped))
	}
	return err
}

// keepEarlierStops covers a buy of the last run that has only now been booked.
func (s *settingsChanges) keepEarlierStops(c *cycle) error {
	err := s.pinEarlierStops()
	if c.reconciled {
		s.earlierExits = trade.ExitRules{}
	}
	return err
}

// pinEarlierStops gives each open position, as its own, the stop that a changed default
// would take from it. A rule that the user set applies as it is.
func (s *settingsChanges) pinEarlierStops() (err error) {
	earlier := s.earlierExits
	if s.OwnStopLoss || earlier.StopLossPct == s.Exits.StopLossPct {
		earlier.StopLossPct = 0
	}
	if s.OwnTrailingStop || earlier.TrailingStopPct == s.Exits.TrailingStopPct {
		earlier.TrailingStopPct = 0
	}
	if earlier.StopLossPct == 0 && earlier.TrailingStopPct == 0 {
		return nil
	}
	for symbol, p := range s.books.State().Positions {
		if stop, reason := earlier.Stop(p.Entry); stop > p.StopPrice {
			levels := trade.Levels{StopPrice: stop, Trailed: reason == trade.TrailingStop}
			err = errors.Join(err, s.books.Apply(&books.StopRaised{Symbol: symbol, Levels: levels}))
		}
	}
	return err
}
