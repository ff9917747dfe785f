package statemgr

import (
	"context"
	"errors"
	"time"

	"zqagent/statemgr/books"
)

// Outage returns why the store fails, while this copy is the one to look after the
// positions meanwhile: it was the last to hold the lease, or it stands in. Its
// state in memory then goes on taking events, and none of them is stored.
func (m *Manager) Outage() error {
	if m.Holding() || !m.lastHolder && !m.standIn {
		return nil
	}
	return m.failure
}

// StandsIn reports whether this copy acts in an outage without having held the lease last.
func (m *Manager) StandsIn() bool { return m.standIn }

// SetTimeout bounds each Hold, Commit and Snapshot from now on; 0 lifts the bound.
func (m *Manager) SetTimeout(timeout time.Duration) { m.timeout = timeout }

func (m *Manager) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if m.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, m.timeout)
}

// noteFailure tells an outage from a refusal by a store that works.
func (m *Manager) noteFailure(err error) {
	switch {
	case errors.Is(err, ErrStandby):
		m.lastHolder, m.standIn, m.failure = false, false, nil
		m.trusted = false // the holder's books go on from here, so these must never be written back
	case errors.Is(err, ErrLeaseLost), errors.Is(err, ErrBuyingPaused):
		m.failure = nil
	default:
		m.failure = err
	}
}

// followHolder has a standby keep a recent state, and whether buying is paused, for
// when the store cannot be read or has forgotten them.
func (m *Manager) followHolder(ctx context.Context) {
	before := m.followed
	if now := m.opts.Now(); before == nil || now.Sub(m.followedAt) >= m.opts.LeaseTTL {
		if stored, err := m.store.Load(ctx); err == nil && stored.State != nil {
			m.followed, m.followedAt = stored.State, now
		}
	}
	control, err := m.store.Control(ctx)
	if err != nil {
		return
	}
	m.control = books.Control{BuyingPaused: control.BuyingPaused}
	// Only a holder that has committed is sure to have put back a pause that the store had lost.
	if before != nil && m.followed.Seq > before.Seq {
		m.backUp(m.followed, true)
	} else if control.BuyingPaused {
		_ = m.opts.Backup.setStopped(true) // the next backup reports a failure
	}
}

// followsPositions reports whether a standby that finds the store wiped should put back the
// holder's books, whose stops cannot wait for a rebuild. They may lack the holder's last sale,
// so they must be of a vault that counts its swaps: only its heads keep that from a repeat.
func (m *Manager) followsPositions() bool {
	s := m.followed
	return s != nil && holdsSomething(s) && s.Ledger.Swaps > 0 && m.identity.Check(s.Identity) == nil
}

// standInIfFree takes the state from a store that is full or read-only, if nobody
// holds the lease, or the last that was read from one that does not answer, or else
// the backup's. Otherwise the positions of a holder that died then would have no exits.
func (m *Manager) standInIfFree(ctx context.Context) {
	if m.failure == nil || m.lastHolder || m.standIn {
		return
	}
	state := m.followed
	switch held, err := m.store.Held(ctx); {
	case err == nil && held:
		return
	case err == nil:
		stored, err := m.store.Load(ctx)
		if err == nil {
			state = stored.State
		} else if state == nil && errors.Is(err, books.ErrUnusable) {
			return // books that are there and unfit are for a person to look at
		}
	}
	followed := state
	if state == nil {
		state = m.opts.Backup.Books(m.identity)
	}
	if state == nil || m.identity.Check(state.Identity) != nil {
		return
	}
	m.replaceState(state.Clone())
	m.trusted, m.standIn, m.followed = false, true, followed
	m.fromBackup, m.verified = followed == nil, false
	m.control.BuyingPaused = m.control.BuyingPaused || m.fromBackup && m.opts.Backup.stopped()
	m.control.Commands = nil
	if control, err := m.store.Control(ctx); err == nil { // without it only a forced exit waits
		m.control = books.Control{
			BuyingPaused: m.control.BuyingPaused || control.BuyingPaused, Commands: control.Commands,
		}
	}
}
