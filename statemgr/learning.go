package statemgr

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Lessons are what one agent or backtest learned, in a form that another can take.
type Lessons struct {
	// Timeframe and Base are what the setups and returns were measured in.
	Timeframe time.Duration `json:"timeframe_ns"`
	Base      string        `json:"base"`
	Patterns  Patterns      `json:"patterns"`
}

// Taught replaces the scores of the tokens that it names, and the totals kept
// across tokens, with ones learned elsewhere.
type Taught struct{ Patterns }

// Check returns what is impossible about the patterns, or nil.
func (e *Taught) Check() error {
	if err := checkPatterns(&State{Patterns: e.Patterns}); err != nil {
		return err
	}
	possible := func(t Tally) bool { return t.Wins >= 0 && t.Wins <= t.Outcomes && finite(t.Returns) }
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
		own := s.Patterns.scores(symbol)
		own.Setups, own.Outcomes = scores.Setups, scores.Outcomes
	}
	s.Patterns.Approved, s.Patterns.Vetoed, s.Patterns.Confidence = e.Approved, e.Vetoed, e.Confidence
	out.changed |= chPatterns
	return nil
}

// Teach takes the lease, saves the state as a pinned snapshot, commits the event
// and lets go. It returns the snapshot's id, or ErrStandby while the agent runs.
func (m *Manager) Teach(ctx context.Context, taught *Taught) (string, error) {
	if err := m.Hold(ctx); err != nil {
		return "", err
	}
	defer func() { _ = m.Release(ctx) }() // it expires by itself otherwise
	info, err := SaveSnapshot(ctx, m.store, m.opts.Folder, m.state, m.opts.Now(), true)
	if err != nil {
		return "", fmt.Errorf("saving the state first: %w", err)
	}
	if err := m.Apply(taught); err != nil {
		return "", err
	}
	return info.ID(), m.Commit(ctx)
}
