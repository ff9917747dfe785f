package statemgr

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"zqagent/internal/lists"
	"zqagent/internal/retry"
	"zqagent/market"
	"zqagent/statemgr/books"
)

// MemoryStore is a Store that lasts as long as its process. It serves the demo,
// backtests and dry runs without Redis, and encodes nothing on a commit: it
// replays the events on a state of its own.
type MemoryStore struct {
	now           func() time.Time
	decisionsKept int

	mu        sync.Mutex
	lease     books.LeaseToken
	expires   time.Time
	state     *books.State
	writer    books.LeaseToken
	scratch   books.Commit
	trades    []*books.Entry // never changed, so copies of the store share them
	recorded  map[string]bool
	decisions []books.DecisionRecord
	snapshots map[string]*Snapshot
	control   books.Control
	signals   []market.Signal
	budget    counters
	shelves   map[Shelf][]Record // the slices are replaced, never changed
	vectors   map[string][]byte
}

// NewMemoryStore returns an empty store that keeps the given number of
// decisions. now times the lease; with nil a lease never expires.
func NewMemoryStore(decisionsKept int, now func() time.Time) *MemoryStore {
	return &MemoryStore{
		now: now, decisionsKept: decisionsKept, recorded: map[string]bool{}, snapshots: map[string]*Snapshot{},
		budget: counters{}, shelves: map[Shelf][]Record{}, vectors: map[string][]byte{},
	}
}

// Copy returns an independent store with the same contents, as a replica has.
func (m *MemoryStore) Copy() *MemoryStore {
	m.mu.Lock()
	defer m.mu.Unlock()
	replica := &MemoryStore{
		now: m.now, decisionsKept: m.decisionsKept, lease: m.lease, expires: m.expires, writer: m.writer,
		trades: slices.Clone(m.trades), recorded: maps.Clone(m.recorded), decisions: slices.Clone(m.decisions),
		snapshots: maps.Clone(m.snapshots), control: m.control, signals: slices.Clone(m.signals),
		budget: maps.Clone(m.budget), shelves: maps.Clone(m.shelves), vectors: maps.Clone(m.vectors),
	}
	if m.state != nil {
		replica.state = m.state.Clone()
	}
	return replica
}

func (m *MemoryStore) holder() books.LeaseToken {
	if m.now != nil && !m.now().Before(m.expires) {
		return books.LeaseToken{}
	}
	return m.lease
}

func (m *MemoryStore) grant(token books.LeaseToken, ttl time.Duration) {
	m.lease = token
	if m.now != nil {
		m.expires = m.now().Add(ttl)
	}
}

// Acquire implements Store.
func (m *MemoryStore) Acquire(_ context.Context, token books.LeaseToken, ttl time.Duration) (books.Control, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if holder := m.holder().Holder; holder != "" && holder != token.Holder {
		return books.Control{}, ErrStandby
	}
	m.grant(token, ttl)
	return m.control, nil
}

// Renew implements Store.
func (m *MemoryStore) Renew(_ context.Context, token books.LeaseToken, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holder() != token {
		return ErrLeaseLost
	}
	m.grant(token, ttl)
	return nil
}

// Release implements Store.
func (m *MemoryStore) Release(_ context.Context, token books.LeaseToken) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lease.Holder == token.Holder {
		m.lease = books.LeaseToken{}
	}
	return nil
}

// Held implements Store.
func (m *MemoryStore) Held(context.Context) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.holder() != books.LeaseToken{}, nil
}

// Load implements Store.
func (m *MemoryStore) Load(context.Context) (Stored, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state == nil {
		return Stored{}, nil
	}
	return Stored{m.state.Clone(), m.writer.Holder}, nil
}

// Import implements Store. No other agent can have left anything in memory.
func (m *MemoryStore) Import(context.Context) (*books.Imported, error) { return nil, nil }

// Commit implements Store.
func (m *MemoryStore) Commit(_ context.Context, c *books.Commit) (books.Control, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var seq uint64
	if m.state != nil {
		seq = m.state.Seq
	}
	switch {
	case seq == c.State.Seq && m.writer == c.Token:
		return m.control, nil // a repeat
	case m.holder() != c.Token, c.State.Seq <= seq, !c.Whole && (m.state == nil || c.State.Seq != seq+1):
		return books.Control{}, ErrLeaseLost
	case c.Buys && m.control.BuyingPaused:
		return books.Control{}, ErrBuyingPaused
	}
	if c.Whole {
		m.state = c.State.Clone()
	} else if err := m.state.Replay(c.State.Seq, c.Events, &m.scratch); err != nil {
		return books.Control{}, books.Corrupt(err)
	}
	m.writer = c.Token
	m.record(c)
	return m.control, nil
}

func (m *MemoryStore) record(c *books.Commit) {
	for i := range c.Undone {
		if e := &c.Undone[i]; e.IsTrade() {
			delete(m.recorded, e.Key())
			m.trades = slices.DeleteFunc(m.trades, func(t *books.Entry) bool { return t.Key() == e.Key() })
		}
	}
	for i := range c.Trades {
		if key := c.Trades[i].Key(); !m.recorded[key] {
			m.recorded[key] = true
			m.trades = append(m.trades, new(c.Trades[i]))
		}
	}
	if m.decisionsKept > 0 {
		m.decisions = lists.Last(append(m.decisions, c.Decisions...), m.decisionsKept)
	}
	if len(c.Done) > 0 {
		m.control.Commands = slices.DeleteFunc(slices.Clone(m.control.Commands), func(command books.Command) bool {
			return slices.Contains(c.Done, command)
		})
	}
}

// Trades implements Store.
func (m *MemoryStore) Trades(_ context.Context, limit int) ([]books.Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if limit == 0 {
		limit = len(m.trades)
	}
	return copies(lists.Last(m.trades, limit)), nil
}

func copies(entries []*books.Entry) (list []books.Entry) {
	for _, e := range entries {
		list = append(list, *e)
	}
	return list
}

// Decisions implements Store.
func (m *MemoryStore) Decisions(_ context.Context, visit func(*books.DecisionRecord) bool) error {
	m.mu.Lock()
	decisions := slices.Clone(m.decisions)
	m.mu.Unlock()
	for _, d := range slices.Backward(decisions) {
		if !visit(&d) {
			break
		}
	}
	return nil
}

func (m *MemoryStore) snapshotInfos() []SnapshotInfo {
	return parseSnapshotIDs(slices.Collect(maps.Keys(m.snapshots)))
}

// SaveSnapshot implements Store.
func (m *MemoryStore) SaveSnapshot(_ context.Context, s *Snapshot) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.snapshots[s.ID()] = s
	_, drop := thin(m.snapshotInfos())
	for _, old := range drop {
		delete(m.snapshots, old.ID())
	}
	return nil
}

// Snapshots implements Store.
func (m *MemoryStore) Snapshots(context.Context) ([]SnapshotInfo, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.snapshotInfos(), nil
}

// Snapshot implements Store.
func (m *MemoryStore) Snapshot(_ context.Context, id string) (*Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.snapshots[id] == nil {
		return nil, ErrNoSnapshot
	}
	return m.snapshots[id], nil
}

// Control implements Store.
func (m *MemoryStore) Control(context.Context) (books.Control, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.control, nil
}

// SetStopped implements Store.
func (m *MemoryStore) SetStopped(_ context.Context, stopped bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.control.BuyingPaused = stopped
	return nil
}

// Request implements Store.
func (m *MemoryStore) Request(_ context.Context, command books.Command) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.control.Commands, command) {
		m.control.Commands = append(slices.Clone(m.control.Commands), command)
	}
	return nil
}

// SetAside implements Store. A state in memory is never decoded, so it is never found corrupt.
func (m *MemoryStore) SetAside(context.Context, time.Time) (string, uint64, error) {
	return "", 0, errors.ErrUnsupported
}

// WatchControl implements Store. Polling memory costs nothing.
func (*MemoryStore) WatchControl(ctx context.Context, check func(announced bool)) {
	for retry.Sleep(ctx, controlPoll) {
		check(false)
	}
}
