package statemgr

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/lists"
	"zqagent/statemgr/books"
)

// Snapshot saves the committed state if it has changed, and the interval has
// passed or now is set.
func (m *Manager) Snapshot(ctx context.Context, now bool) error {
	uncommitted := len(m.pending.Events) > 0 || m.pending.Whole
	if m.opts.SnapshotInterval == 0 || !m.Holding() || uncommitted || m.state.Seq == m.snapshotSeq {
		return nil
	}
	at := m.opts.Now()
	// A pause of buying is copied to the folder at once.
	if !now && m.control.BuyingPaused == m.snapshotPaused && at.Sub(m.snapshotAt) < m.opts.SnapshotInterval {
		return nil
	}
	m.snapshotAt, m.snapshotPaused = at, m.control.BuyingPaused
	ctx, cancel := m.bounded(ctx)
	defer cancel()
	_, err := SaveSnapshot(ctx, m.store, m.opts.Folder, m.state, at, false)
	if err == nil && m.opts.Folder != nil {
		err = m.opts.Folder.saveControlBackup(m.controlBackup())
	}
	m.snapshotTrouble = err
	if err != nil {
		return err
	}
	m.snapshotSeq, m.snapshotTrouble = m.state.Seq, m.checkDates(ctx, at)
	return nil
}

// SnapshotTrouble returns what was wrong when a snapshot was last taken, or nil.
func (m *Manager) SnapshotTrouble() error { return m.snapshotTrouble }

func (m *Manager) checkDates(ctx context.Context, now time.Time) error {
	infos, _ := m.store.Snapshots(ctx) // the next time will do
	if m.opts.Folder != nil {
		inFolder, _ := m.opts.Folder.Snapshots()
		infos = append(infos, inFolder...)
	}
	ahead, found := lists.Find(infos, func(s SnapshotInfo) bool { return s.Time.Sub(now) > snapshotLeadMax })
	if found {
		return fmt.Errorf("snapshot %s is dated in the future; check this machine's clock, "+
			"and if that is right, delete it from Redis (HDEL) and snapshots.dir", ahead.ID())
	}
	return nil
}

// keepOriginal pins a snapshot of a state that the next commit will migrate, so
// that there is a way back to the release that wrote it.
func (m *Manager) keepOriginal(ctx context.Context, state *books.State) error {
	if state.Original() == nil {
		return nil
	}
	infos, err := m.store.Snapshots(ctx)
	if err == nil && !slices.ContainsFunc(infos, func(s SnapshotInfo) bool { return s.Pinned && s.Seq == state.Seq }) {
		at := m.opts.Now()
		if _, err = SaveSnapshot(ctx, m.store, m.opts.Folder, state, at, true); err != nil {
			// A folder that cannot be written must not keep the agent from its positions.
			_, err = SaveSnapshot(ctx, m.store, nil, state, at, true)
		}
	}
	if err != nil {
		return fmt.Errorf("saving the state before its migration to format %d: %w", books.Format, err)
	}
	return nil
}
