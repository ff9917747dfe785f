package statemgr

import (
	"context"
	"errors"

	"zqagent/statemgr/books"
)

// NewDraft returns a manager of a copy of some books, which is never committed. It serves to catch
// them up with their vault, and to move them to its successor.
func NewDraft(state *books.State) *Manager {
	m := NewManager(NewMemoryStore(0, nil), state.Identity, Options{})
	m.state = state.Clone()
	return m
}

// UndoMove is books.State.UndoMove, for a draft.
func (m *Manager) UndoMove(u books.Upgrade) error { return m.state.UndoMove(u, &m.pending) }

// MoveTo is books.State.MoveTo, for a draft.
func (m *Manager) MoveTo(u books.Upgrade) error { return m.state.MoveTo(u, &m.pending) }

// Inherit stores a draft that was moved to this store's vault, after copying the predecessor's records.
// The state comes last, so until all is there it can be done again. It does nothing, and returns
// false, if the store has books. backup is the predecessor's folder if the draft came from that, or nil.
func (r *RedisStore) Inherit(ctx context.Context, draft *Manager, backup *Folder) (stored bool, err error) {
	m := NewManager(r, draft.state.Identity, Options{})
	if err := m.acquire(ctx); err != nil {
		return false, err
	}
	defer func() { _ = m.Release(ctx) }() // it expires by itself otherwise
	if own, err := r.Load(ctx); err != nil || own.State != nil {
		return false, err
	}
	renew := func() error { return r.Renew(ctx, m.token, m.opts.LeaseTTL) }
	from := NewRedisStore(r.client, books.Identity{Vault: draft.state.Ledger.Predecessor}, 0)
	if err := r.copyRecords(ctx, from, renew); err != nil {
		return false, err
	}
	if backup != nil {
		err = r.KeepBill(ctx, backup.controlBackup().Bill)
	}
	if backup.stopped() {
		err = errors.Join(err, r.SetStopped(ctx, true))
	}
	if err != nil {
		return false, err
	}
	m.state, m.pending = draft.state.Clone(), draft.pending
	err = m.Commit(ctx)
	return err == nil, err
}

// Inherit gives a backup folder a draft that was moved to its vault, and the rest of what the
// predecessor's folder has.
func (f *Folder) Inherit(draft *Manager, from *Folder) error {
	if err := f.setStopped(from.stopped() || f.stopped()); err != nil {
		return err
	}
	return f.saveControlBackup(controlBackup{Seq: draft.state.Seq, Bill: from.controlBackup().Bill, Books: draft.state})
}

// inheritOnce gives a store without books its chance to get the predecessor's, before it is taken
// for that of a new agent. That may take longer than one use of the store may.
func (m *Manager) inheritOnce(ctx context.Context) error {
	if m.opts.Inherit == nil {
		return nil
	}
	bounded, cancel := m.bounded(ctx)
	defer cancel()
	stored, err := m.store.Load(bounded)
	switch {
	case errors.Is(err, books.ErrUnusable):
		return nil // load says so
	case err == nil && stored.State == nil:
		err = m.opts.Inherit(ctx)
	}
	if err == nil {
		m.opts.Inherit = nil
	}
	return err
}
