package statemgr

import (
	"context"
	"errors"
	"fmt"
	"time"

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
	if err := books.CheckIdentity(m.identity, state.Identity); err != nil {
		return Restored{}, err
	}
	if err := m.acquire(ctx); err != nil {
		return Restored{}, err
	}
	books.Reset(&m.pending)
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
func (m *Manager) supersede(ctx context.Context, state *books.State, onChain func(trade.Place) (bool, error)) (done Restored, err error) {
	stored, err := m.store.Load(ctx)
	salvage, canSalvage := m.store.(salvager)
	var seq uint64
	switch {
	case errors.Is(err, books.ErrCorrupt) && canSalvage:
		if done.Replaced, seq, err = salvage.setAside(ctx, m.opts.Now()); err != nil {
			return done, err
		}
	case err != nil:
		return done, err
	case stored.State != nil:
		if err := books.CheckIdentity(m.identity, stored.State.Identity); err != nil {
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
		books.Inherit(state, stored.State)
		trades = append(trades, stored.State.Ledger.Provisional()...)
	}
	for i := range trades {
		e := &trades[i]
		if !e.IsTrade() || books.Includes(state, e) {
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
		books.Rewatch(state, e)
	}
	m.pending.Trades = books.Recorded(&state.Ledger) // in case the record was lost too
	return done, nil
}
