package agent

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// noticeLife is how long something that happened once stands as an alert.
const noticeLife = 24 * time.Hour

// status ends each cycle: it says what the cycle saw, and commits.
type status struct {
	*shared
	lease *lease
	chain *chainReader
	exits *exits
	// Observed is reused, so that an idle cycle allocates nothing.
	books.Observed
}

// update fills in the status, and raises the alerts that a chain state alone shows.
// describe adds what the caller knows of each token.
func (s *status) update(c *cycle, describe func(token, *books.TokenStatus)) {
	state, look, seen := s.books.State(), c.look, &s.Status
	seen.Block, seen.Time, seen.BaseUSD, seen.GasBalance = look.Block, look.Time, state.Rate(look), look.Account.Balance
	seen.SeenAt, seen.Tokens, seen.Lent, seen.LendingPct = c.now.Unix(), seen.Tokens[:0], look.Lent, look.LendingPct
	if c.stall != "" {
		seen.SeenAt = min(s.chain.headSeenAt.Unix(), look.Time)
	}
	if look.Session != nil {
		seen.Session = *look.Session
	}
	for _, t := range s.tokens {
		if t.exitOnly && state.Positions[t.Symbol] == nil {
			continue
		}
		prices := &look.Tokens[t.index]
		seen.Tokens = append(seen.Tokens, books.TokenStatus{
			Symbol: t.Symbol, Price: prices.ExitPrice(), Head: prices.Head, ExitOnly: t.exitOnly,
			NextDecision: market.CandleOpen(look.Time, s.period) + s.period,
		})
		describe(t, &seen.Tokens[len(seen.Tokens)-1])
		s.noteDoubt(look, prices, &seen.Tokens[len(seen.Tokens)-1])
		if prices.Stale != "" {
			s.alerts.raise("feed "+t.Symbol, prices.Stale)
		}
		s.exits.raiseIfOverdue(c, t)
	}
	if look.OffPeg != "" {
		s.alerts.raise("peg", look.OffPeg+". Until it is back nothing is bought and no profit is taken; stops hold. "+
			"The owner can take the money out with zqagent vault withdraw")
	}
	if cause := s.parts.DegradedStart; cause != nil {
		s.alerts.raise("settings", "started with only what could be opened, since positions may be open; "+
			"restart once this is mended: "+cause.Error())
	}
	for i := range state.Errors {
		fault := &state.Errors[i]
		if fault.Alert != "" && c.now.Unix()-fault.Last < seconds(noticeLife) && !mended(look, fault) {
			s.alerts.raiseRecorded(fault.Alert, fault.Notice(s.books.Control()), fault.Last)
		}
	}
}

// mended reports whether the cause of a notice is gone before its day is over.
func mended(look *trade.ChainState, fault *books.Fault) bool {
	// A key that may be stolen can do no more once its session is revoked.
	return fault.Alert == "key" && look.Session != nil && !look.Session.MaySell()
}

func (s *status) commit(ctx context.Context, c *cycle) error {
	if err := s.books.Outage(); err != nil {
		s.alerts.raise("store", "the store fails, so nothing is bought or recorded; exits go on: "+err.Error())
	}
	if err := s.books.SnapshotTrouble(); err != nil {
		s.alerts.raise("snapshots", err.Error())
	}
	s.CheckedAt, s.Alerts = c.now.Unix(), s.alerts.current
	for _, over := range s.alerts.ended() {
		s.parts.Log.Info("recovered", zap.String("from", over.Message))
	}
	if err := s.books.Apply(&s.Observed); err != nil {
		return err
	}
	if err := s.books.Commit(ctx); err != nil {
		return err
	}
	// Commands arrive with a commit's reply, so a new one calls for another cycle.
	if !s.books.Control().Equal(c.control) {
		s.background.wake()
	}
	_ = s.books.Snapshot(ctx, false) // the next cycle raises its trouble
	return nil
}

// commitFailure records why a cycle failed, if the store can still take it. The rest of
// the status stays as it was stored.
func (s *status) commitFailure(ctx context.Context, c *cycle, cause error) error {
	if !s.lease.maySign() || ctx.Err() != nil {
		return cause
	}
	s.alerts.raise("cycle", "the last cycle failed, so exits are not being checked: "+cause.Error())
	s.alerts.keepAll()
	stored, seen := &s.books.State().Status, &s.Status
	seen.Block, seen.Time, seen.SeenAt = stored.Block, stored.Time, stored.SeenAt
	seen.BaseUSD, seen.GasBalance = stored.BaseUSD, stored.GasBalance
	seen.Session, seen.Tokens = stored.Session, seen.Tokens[:0]
	seen.Lent, seen.LendingPct = stored.Lent, stored.LendingPct
	for _, t := range s.tokens {
		kept := stored.Token(t.Symbol)
		kept.Symbol = t.Symbol
		seen.Tokens = append(seen.Tokens, kept)
	}
	return errors.Join(cause, s.commit(ctx, c))
}
