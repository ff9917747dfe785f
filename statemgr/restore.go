package statemgr

import (
	"context"
	"errors"
	"fmt"
	"time"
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
// the journal, so the next look at the chain books them again, once.
func (m *Manager) Restore(ctx context.Context, snapshot *Snapshot) (Restored, error) {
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
	done, err := m.supersede(ctx, state)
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
func (m *Manager) supersede(ctx context.Context, state *State) (done Restored, err error) {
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
	known := state.knownTransactions()
	for i := range trades {
		if !known(&trades[i]) {
			done.NewerFills++
			state.rewatch(&trades[i])
		}
	}
	if stored.State != nil {
		state.inherit(stored.State, known)
	}
	return done, nil
}

// knownTransactions returns a test of whether the books already include an entry.
func (s *State) knownTransactions() func(*Entry) bool {
	return func(e *Entry) bool {
		for i := range s.Ledger.Entries {
			if other := &s.Ledger.Entries[i]; other.TxHash == e.TxHash && other.Kind == e.Kind && other.ID == e.ID {
				return true
			}
		}
		return e.Block <= s.Ledger.Floor.Block
	}
}

func (s *State) rewatch(e *Entry) {
	if e.Sent != nil {
		s.watch(e.Sent)
	}
}

// inherit takes over the transactions and decided candles of a later state.
func (s *State) inherit(later *State, known func(*Entry) bool) {
	for i := range later.Ledger.Entries {
		if e := &later.Ledger.Entries[i]; e.Kind == KindBurn && !known(e) {
			s.rewatch(e)
		}
	}
	for _, flight := range later.Journal {
		for _, attempt := range flight.Attempts {
			s.watch(&Sent{flight.From, flight.Nonce, attempt})
		}
	}
	for symbol, mark := range later.Marks {
		if mark.Candle >= s.mark(symbol).Candle {
			*s.Marks[symbol] = *mark
		}
	}
}
