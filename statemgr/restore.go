package statemgr

import (
	"context"
	"errors"
	"fmt"

	"zqagent/statemgr/books"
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

// Restore takes the lease and replaces the stored state with a snapshot's,
// saving what it replaces. Transactions newer than the snapshot go back into
// the journal, so the next cycle books them again, once. onChain is
// asked about each of their fills, and those that it denies leave the record.
func (m *Manager) Restore(
	ctx context.Context, snapshot *Snapshot, onChain func(trade.Place) (bool, error),
) (Restored, error) {
	state, err := snapshot.Open()
	if err != nil {
		return Restored{}, err
	}
	if err := m.identity.Check(state.Identity); err != nil {
		return Restored{}, err
	}
	if err := m.acquire(ctx); err != nil {
		return Restored{}, err
	}
	m.pending.Reset()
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
func (m *Manager) supersede(
	ctx context.Context, state *books.State, onChain func(trade.Place) (bool, error),
) (done Restored, err error) {
	stored, err := m.store.Load(ctx)
	var seq uint64
	switch {
	case errors.Is(err, books.ErrCorrupt):
		if done.Replaced, seq, err = m.store.SetAside(ctx, m.opts.Now()); err != nil {
			return done, err
		}
	case err != nil:
		return done, err
	case stored.State != nil:
		if err := m.identity.Check(stored.State.Identity); err != nil {
			return done, err
		}
		info, err := SaveSnapshot(ctx, m.store, m.opts.Folder, stored.State, m.opts.Now(), true)
		if err != nil {
			return done, fmt.Errorf("saving the state to be replaced: %w", err)
		}
		done.Replaced, seq = info.ID(), stored.State.Seq
	}
	state.Seq = max(state.Seq, seq)
	if stored.State == nil && seq == 0 { // a wiped store has lost any pause of buying too
		if _, err := m.restoreControl(ctx, controlBackup{}, nil); err != nil {
			return done, err
		}
	}

	trades, err := m.store.Trades(ctx, 0)
	if err != nil {
		return done, err
	}
	if stored.State != nil {
		state.Inherit(stored.State)
		trades = append(trades, stored.State.Ledger.Provisional()...)
	}
	for i := range trades {
		e := &trades[i]
		if !e.IsTrade() || state.Includes(e) {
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
		state.Rewatch(e)
	}
	m.pending.Trades = state.Ledger.Recorded() // in case the record was lost too
	return done, nil
}
