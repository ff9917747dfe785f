package statemgr

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

const defaultLeaseTTL = 10 * time.Second

// Options configure a Manager.
type Options struct {
	// Now is the wall clock; by default the real one.
	Now func() time.Time
	// LeaseTTL is how long a silent holder keeps the lease; by default 10 s.
	LeaseTTL time.Duration
	// SnapshotInterval is the least time between snapshots. 0 takes none.
	SnapshotInterval time.Duration
	// Folder, if set, receives a copy of every snapshot.
	Folder *Folder
}

// Manager is the one writer of an agent's state. One goroutine uses it; only
// Renew and KeepLease may be called beside that.
type Manager struct {
	store    Store
	identity Identity
	opts     Options
	token    Token
	lease    atomic.Pointer[Token] // nil unless held

	state    *State
	pending  Commit
	control  Control
	watchers []func(*Commit)
	sampled  *Sampled // nil unless a history is kept
	// trusted is false while memory holds something that must never be stored.
	trusted     bool
	snapshotAt  time.Time
	snapshotSeq uint64
}

// NewManager returns a manager that holds no lease yet.
func NewManager(store Store, identity Identity, opts Options) *Manager {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.LeaseTTL == 0 {
		opts.LeaseTTL = defaultLeaseTTL
	}
	return &Manager{store: store, identity: identity, opts: opts, token: Token{Holder: rand.Text()}, state: NewState(identity)}
}

// Store returns the store that the manager writes to.
func (m *Manager) Store() Store { return m.store }

// State returns the state, uncommitted events included. Hold may replace it.
func (m *Manager) State() *State { return m.state }

// Control returns what other processes had asked at the last commit.
func (m *Manager) Control() Control { return m.control }

// Watch calls f after every commit. f must keep no reference into it.
func (m *Manager) Watch(f func(*Commit)) { m.watchers = append(m.watchers, f) }

// Holding reports whether this copy held the lease when it last heard.
func (m *Manager) Holding() bool { return m.lease.Load() != nil }

// Hold makes sure of the lease. While that is held it costs nothing; otherwise
// it acquires the lease under a new token and loads the state afresh.
func (m *Manager) Hold(ctx context.Context) error {
	if m.Holding() {
		return nil
	}
	if err := m.acquire(ctx); err != nil {
		return err
	}
	if err := m.load(ctx); err != nil {
		_ = m.Release(ctx) // it expires by itself if this fails too
		return err
	}
	return nil
}

func (m *Manager) acquire(ctx context.Context) (err error) {
	m.token.Epoch++
	token := m.token
	if m.control, err = m.store.Acquire(ctx, token, m.opts.LeaseTTL); err != nil {
		return err
	}
	m.lease.Store(&token)
	return nil
}

func (m *Manager) load(ctx context.Context) error {
	stored, err := m.store.Load(ctx)
	if err != nil {
		return err
	}
	m.pending.reset()
	switch {
	case m.remembersMore(stored):
		m.writeBack(stored.State)
	case stored.State == nil:
		fresh := NewState(m.identity)
		if fresh.Imported, err = m.store.Import(ctx); err != nil {
			return err
		}
		m.state, m.pending.Whole = fresh, true
	default:
		if err := m.identity.admits(stored.State.Identity); err != nil {
			return err
		}
		m.state = stored.State
	}
	m.trusted = true
	return nil
}

// remembersMore reports whether memory should replace what is stored: the store
// has lost writes that it acknowledged, and nobody else has written since. Where
// it has lost more fills than memory can put back, a vault's own history is the
// better source.
func (m *Manager) remembersMore(stored Stored) bool {
	if !m.trusted || m.state.Seq == 0 {
		return false
	}
	lostFills := m.state.Performance.Fills
	if stored.State != nil {
		if stored.Writer != m.token.Holder || stored.State.Seq >= m.state.Seq {
			return false
		}
		lostFills -= stored.State.Performance.Fills
	}
	return m.state.Ledger.Swaps == 0 || lostFills <= len(m.state.Ledger.recorded())
}

// writeBack has the next commit store the whole state, with the recent end of
// the record of trades. stale is what the store holds, or nil.
func (m *Manager) writeBack(stale *State) {
	m.pending.Whole, m.pending.Trades = true, m.state.Ledger.recorded()
	if stale == nil {
		return
	}
	for _, e := range stale.Ledger.recorded() {
		kept := slices.ContainsFunc(m.pending.Trades, func(other Entry) bool { return other.Place == e.Place })
		if !kept && e.Block > m.state.Ledger.Floor.Block {
			m.pending.Undone = append(m.pending.Undone, e)
		}
	}
}

// Apply reduces one event into the state, or refuses it and changes nothing.
// The event must stay as it is until the next commit.
func (m *Manager) Apply(e Event) error {
	if err := e.reduce(m.state, &m.pending); err != nil {
		return fmt.Errorf("the books refused an event: %w", err)
	}
	m.pending.Events = append(m.pending.Events, e)
	return nil
}

// Done takes a command off the queue, with the next commit.
func (m *Manager) Done(command Command) { m.pending.Done = append(m.pending.Done, command) }

// Distrust drops what is in memory, so that the next Hold loads the stored state.
func (m *Manager) Distrust() {
	m.trusted = false
	m.lease.Store(nil)
}

// Commit stores the events applied so far. It is also the proof that the lease
// is still held. After an error the lease counts as lost, and the next Hold
// finds out what was stored.
func (m *Manager) Commit(ctx context.Context) error {
	if !m.Holding() {
		return ErrLeaseLost
	}
	if m.sampled != nil {
		m.sample()
	}
	c := &m.pending
	c.Token, c.State, c.Time = m.token, m.state, m.opts.Now()
	if c.Whole {
		c.changed = allChannels
	}
	m.state.Seq++
	control, err := m.store.Commit(ctx, c)
	if err != nil {
		m.state.Seq--
		m.lease.Store(nil)
		m.trusted = m.trusted && !errors.Is(err, errInvalidCommit) && !errors.Is(err, ErrUnusable)
		return err
	}
	m.control = control
	if c.Whole {
		m.snapshotAt = time.Time{} // the events before this one no longer lead here
	}
	for _, watch := range m.watchers {
		watch(c)
	}
	c.reset()
	return nil
}

// Renew extends the lease, if it is held, and returns what is asked of the agent.
func (m *Manager) Renew(ctx context.Context) (Control, error) {
	token := m.lease.Load()
	if token == nil {
		return Control{}, nil
	}
	control, err := m.store.Renew(ctx, *token, m.opts.LeaseTTL)
	if errors.Is(err, ErrLeaseLost) {
		m.lease.CompareAndSwap(token, nil)
	}
	return control, err
}

// KeepLease renews the lease until ctx ends. It calls changed when what is asked
// of the agent changes, or the lease is lost.
func (m *Manager) KeepLease(ctx context.Context, changed func()) {
	ticker := time.NewTicker(m.opts.LeaseTTL / 4)
	defer ticker.Stop()
	for last := (Control{}); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if control, err := m.Renew(ctx); err == nil && !control.Equal(last) || errors.Is(err, ErrLeaseLost) {
			last = control
			changed()
		}
	}
}

// Release gives up the lease, so that a standby need not wait for it to expire.
func (m *Manager) Release(ctx context.Context) error {
	m.lease.Store(nil)
	return m.store.Release(ctx, m.token)
}

// Snapshot saves the committed state if it has changed, and the interval has
// passed or now is set.
func (m *Manager) Snapshot(ctx context.Context, now bool) error {
	if m.opts.SnapshotInterval == 0 || !m.Holding() || len(m.pending.Events) > 0 || m.pending.Whole || m.state.Seq == m.snapshotSeq {
		return nil
	}
	at := m.opts.Now()
	if !now && at.Sub(m.snapshotAt) < m.opts.SnapshotInterval {
		return nil
	}
	m.snapshotAt = at
	if _, err := SaveSnapshot(ctx, m.store, m.opts.Folder, m.state, at, false); err != nil {
		return err
	}
	m.snapshotSeq = m.state.Seq
	return nil
}
