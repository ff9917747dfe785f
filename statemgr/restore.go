package statemgr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"zqagent/trade"
)

// Restored says what a restore did.
type Restored struct {
	// Replaced is where the state that was replaced can be found: a snapshot's
	// id or, for a corrupt state, a Redis key. It is empty if there was none.
	Replaced string `json:"replaced"`
	// NewerFills counts the recorded fills that the snapshot does not have.
	NewerFills int `json:"newer_fills"`
}

// salvager is a store that can set a corrupt state aside.
type salvager interface {
	// setAside copies the stored state as it is, and returns where to, and the
	// highest sequence number in use.
	setAside(ctx context.Context, at time.Time) (where string, seq uint64, err error)
}

// Restore takes the lease and replaces the stored state with a snapshot's,
// saving what it replaces. Transactions newer than the snapshot go back into
// the journal, so the next look at the chain books them again, once. onChain is
// asked about each of their fills, and those that it denies leave the record.
func (m *Manager) Restore(ctx context.Context, snapshot *Snapshot, onChain func(trade.Place) (bool, error)) (Restored, error) {
	state, err := snapshot.Open()
	if err != nil {
		return Restored{}, err
	}
	if err := m.identity.admits(state.Identity); err != nil {
		return Restored{}, err
	}
	if err := m.acquire(ctx); err != nil {
		return Restored{}, err
	}
	m.pending.reset()
	done, err := m.supersede(ctx, state, onChain)
	if err == nil {
		m.state, m.pending.Whole, m.trusted = state, true, true
		err = m.Commit(ctx)
	}
	if err != nil {
		m.trusted = false
		_ = m.Release(ctx)
	}
	return done, err
}

// supersede saves the stored state, and carries into its successor what must
// not be forgotten.
func (m *Manager) supersede(ctx context.Context, state *State, onChain func(trade.Place) (bool, error)) (done Restored, err error) {
	stored, err := m.store.Load(ctx)
	salvage, canSalvage := m.store.(salvager)
	var seq uint64
	switch {
	case errors.Is(err, errCorrupt) && canSalvage:
		if done.Replaced, seq, err = salvage.setAside(ctx, m.opts.Now()); err != nil {
			return done, err
		}
	case err != nil:
		return done, err
	case stored.State != nil:
		if err := m.identity.admits(stored.State.Identity); err != nil {
			return done, err
		}
		info, err := SaveSnapshot(ctx, m.store, m.opts.Folder, stored.State, m.opts.Now(), true)
		if err != nil {
			return done, fmt.Errorf("saving the state to be replaced: %w", err)
		}
		done.Replaced, seq = info.ID(), stored.State.Seq
	}
	state.Seq = max(state.Seq, seq)

	trades, err := m.store.Trades(ctx, 0)
	if err != nil {
		return done, err
	}
	if stored.State != nil {
		state.inherit(stored.State)
		trades = append(trades, stored.State.Ledger.Provisional()...)
	}
	for i := range trades {
		e := &trades[i]
		if !e.IsTrade() || state.includes(e) {
			continue
		}
		stands, err := onChain(e.Place)
		if err != nil {
			return done, err
		}
		if stands {
			done.NewerFills++
		} else {
			m.pending.Undone = append(m.pending.Undone, *e)
		}
		state.rewatch(e)
	}
	m.pending.Trades = state.Ledger.recorded() // in case the record was lost too
	return done, nil
}

// includes reports whether the books have an entry already.
func (s *State) includes(e *Entry) bool {
	return e.Block <= s.Ledger.Floor.Block ||
		slices.ContainsFunc(s.Ledger.Entries, func(other Entry) bool { return other.Place == e.Place && other.Kind == e.Kind })
}

// rewatch puts an entry's transaction back in the journal.
func (s *State) rewatch(e *Entry) {
	if e.Sent == nil {
		return
	}
	sent := *e.Sent
	if e.IsTrade() {
		if sent.Held, sent.HeldAt = e.Token.Zero(), e.BlockHash; e.Before != nil {
			sent.Held = e.Before.Quantity
		}
	}
	s.watch(&sent)
}

// inherit takes over the transactions and decided candles of a later state.
func (s *State) inherit(later *State) {
	for i := range later.Ledger.Entries {
		if e := &later.Ledger.Entries[i]; e.Kind == KindBurn && !s.includes(e) {
			s.rewatch(e)
		}
	}
	for _, flight := range later.Journal {
		settled := func(e Entry) bool { return e.Confirmed && e.Sent != nil && e.Sent.of(flight) }
		if slices.ContainsFunc(s.Ledger.Entries, settled) {
			continue // the stored state was older than the snapshot
		}
		for _, attempt := range flight.Attempts {
			if attempt.Order != nil && later.certain(attempt.Order.Token, flight.Nonce) {
				if attempt.Held = attempt.Order.Token.Zero(); later.Positions[attempt.Order.Token.Symbol] != nil {
					attempt.Held = later.Positions[attempt.Order.Token.Symbol].Quantity
				}
			}
			s.watch(&Sent{flight.From, flight.Nonce, attempt})
		}
	}
	for symbol, mark := range later.Marks {
		if mark.Candle >= s.mark(symbol).Candle {
			*s.Marks[symbol] = *mark
		}
	}
}

// certain reports whether the token's position is what a swap with this nonce
// must find: nothing provisional has changed it, and no other swap can.
func (s *State) certain(token trade.Token, nonce uint64) bool {
	return !slices.ContainsFunc(s.Ledger.Provisional(), func(e Entry) bool { return e.Token == token }) &&
		!slices.ContainsFunc(s.Journal, func(f Flight) bool {
			return f.Nonce != nonce && slices.ContainsFunc(f.Attempts, func(a Attempt) bool { return a.Order != nil && a.Order.Token == token })
		})
}
