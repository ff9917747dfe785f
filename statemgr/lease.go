package statemgr

import (
	"context"
	"errors"
	"time"
)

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

// Abandon stops renewing the lease, so that a standby can take over. Any goroutine may call it.
func (m *Manager) Abandon() { m.lease.Store(nil) }
