package statemgr

import (
	"context"
	"errors"
	"slices"
	"time"

	"zqagent/statemgr/books"
)

// controlPoll is the time between polls for a command.
const controlPoll = 400 * time.Millisecond

// Renew extends the lease, if it is held, and returns what is asked of the agent.
func (m *Manager) Renew(ctx context.Context) (books.Control, error) {
	token := m.lease.Load()
	if token == nil {
		return books.Control{}, nil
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
	renewals, polls := time.NewTicker(m.opts.LeaseTTL/4), time.NewTicker(controlPoll)
	defer renewals.Stop()
	defer polls.Stop()
	for last := (books.Control{}); ; {
		var control books.Control
		var err error
		select {
		case <-ctx.Done():
			return
		case <-renewals.C:
			control, err = m.Renew(ctx)
		case <-polls.C:
			control, err = m.readControl(ctx)
		}
		if err == nil && !control.Equal(last) || errors.Is(err, ErrLeaseLost) {
			last = control
			m.asked.Store(true)
			changed()
		}
	}
}

func (m *Manager) readControl(ctx context.Context) (books.Control, error) {
	if !m.Holding() {
		return books.Control{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, controlPoll)
	defer cancel()
	return m.store.Control(ctx)
}

// pollCommands takes in the commands that KeepLease has seen, which spares them a cycle's wait.
// Only a commit may resume buying, since only it can tell that the store has not forgotten.
// A buy that was ordered after buying resumed therefore waits for that commit too.
func (m *Manager) pollCommands(ctx context.Context) {
	if !m.asked.Swap(false) {
		return
	}
	if control, err := m.readControl(ctx); err == nil {
		if m.control.BuyingPaused && !control.BuyingPaused {
			control.Commands = slices.DeleteFunc(slices.Clone(control.Commands), books.Command.Buys)
		}
		m.control = books.Control{
			BuyingPaused: m.control.BuyingPaused || control.BuyingPaused, Commands: control.Commands,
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
