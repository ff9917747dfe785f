package statemgr

import (
	"context"
	"errors"
	"time"

	"zqagent/statemgr/books"
)

var (
	// ErrStandby means that another copy of the agent holds the lease.
	ErrStandby = errors.New("another copy of the agent holds the lease")
	// ErrLeaseLost means that a write came too late: the lease, or the state,
	// has moved on without this copy.
	ErrLeaseLost = errors.New("the lease was lost")
	// ErrBuyingPaused means that a buy was not journalled because buying is paused.
	ErrBuyingPaused = errors.New("buying is stopped")
)

// Stored is a state and the holder that last wrote it.
type Stored struct {
	State  *books.State
	Writer string
}

// Store keeps one agent's state. Every write is safe to repeat, so an error
// leaves the outcome unknown but never doubled.
type Store interface {
	BudgetStore
	AskStore
	VectorStore
	ArchiveStore
	SignalStore

	// Acquire takes the lease if it is free or already this holder's, and
	// otherwise returns ErrStandby.
	Acquire(ctx context.Context, token books.LeaseToken, ttl time.Duration) (books.Control, error)
	// Renew extends the lease, or returns ErrLeaseLost.
	Renew(ctx context.Context, token books.LeaseToken, ttl time.Duration) error
	Release(ctx context.Context, token books.LeaseToken) error
	// Held reports whether anyone holds the lease.
	Held(ctx context.Context) (bool, error)

	// Load returns a copy of the state, or a nil State if there is none.
	Load(ctx context.Context) (Stored, error)
	// Import returns what the reference agent left, or nil.
	Import(ctx context.Context) (*books.Imported, error)
	// Commit writes c whole or not at all. It keeps no reference into c.
	Commit(ctx context.Context, c *books.Commit) (books.Control, error)
	// SetAside copies a corrupt state as it is. It returns where to, and the highest sequence
	// number in use.
	SetAside(ctx context.Context, at time.Time) (where string, seq uint64, err error)

	// KnownBill returns the model's spend as this process last saw it.
	KnownBill() map[string]int64
	// KeepBill raises the stored spend to what is known, in case the store has lost some.
	KeepBill(ctx context.Context, known map[string]int64) error

	// Trades returns the newest confirmed fills, oldest first; all if limit is 0.
	Trades(ctx context.Context, limit int) ([]books.Entry, error)
	// Decisions visits the kept decisions, newest first, while visit returns true.
	Decisions(ctx context.Context, visit func(*books.DecisionRecord) bool) error

	// SaveSnapshot adds a snapshot and thins the older ones.
	SaveSnapshot(ctx context.Context, s *Snapshot) error
	// Snapshots lists the snapshots without their states, oldest first.
	Snapshots(ctx context.Context) ([]SnapshotInfo, error)
	Snapshot(ctx context.Context, id string) (*Snapshot, error)

	Control(ctx context.Context) (books.Control, error)
	// WatchControl calls check, which must not block, whenever Control is worth reading again, until
	// ctx ends. announced is set when a command is known to have been left.
	WatchControl(ctx context.Context, check func(announced bool))
	SetStopped(ctx context.Context, stopped bool) error
	Request(ctx context.Context, command books.Command) error
}
