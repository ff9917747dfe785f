package statemgr

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"zqagent/internal/retry"
	"zqagent/statemgr/books"
)

const (
	// controlPoll is the time between polls for a command, where the store cannot announce one.
	controlPoll = 400 * time.Millisecond
	// The lease is renewed renewalsPerTTL times in its life, and retriesPerTTL times after a failure.
	renewalsPerTTL, retriesPerTTL = 3, 10
)

// Renew extends the lease, if it is held.
func (m *Manager) Renew(ctx context.Context) error {
	token := m.lease.Load()
	if token == nil {
		return nil
	}
	err := m.store.Renew(ctx, *token, m.opts.LeaseTTL)
	if errors.Is(err, ErrLeaseLost) {
		m.lease.CompareAndSwap(token, nil)
	}
	return err
}

// KeepLease renews the lease until ctx ends. It calls changed when what is asked
// of the agent changes, or the lease is lost.
func (m *Manager) KeepLease(ctx context.Context, changed func()) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { m.watchControl(ctx, changed) })
	for pause := m.opts.LeaseTTL / renewalsPerTTL; retry.Sleep(ctx, pause); {
		pause = m.opts.LeaseTTL / renewalsPerTTL
		if err := m.Renew(ctx); errors.Is(err, ErrLeaseLost) {
			changed()
		} else if err != nil {
			pause = m.opts.LeaseTTL / retriesPerTTL
		}
	}
}

// watchControl reads what is asked of the agent whenever the store says that it may have changed.
func (m *Manager) watchControl(ctx context.Context, changed func()) {
	var announced atomic.Bool
	due := make(chan struct{}, 1)
	go m.store.WatchControl(ctx, func(certain bool) {
		announced.CompareAndSwap(false, certain)
		select {
		case due <- struct{}{}:
		default:
		}
	})
	for last := (books.Control{}); ; {
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
		certain := announced.Swap(false)
		control, err := m.readControl(ctx)
		if control.BuyingPaused {
			_ = m.opts.Backup.setStopped(true) // a slow cycle must not delay it; the next backup reports a failure
		}
		// An announced command may be the same as the last, which has been carried out since.
		if certain || err == nil && !control.Equal(last) {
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
			control.LastSignal = m.control.LastSignal
		}
		control.BuyingPaused = control.BuyingPaused || m.control.BuyingPaused
		m.control = control
	}
}

// Release gives up the lease, so that a standby need not wait for it to expire.
func (m *Manager) Release(ctx context.Context) error {
	m.lease.Store(nil)
	return m.store.Release(ctx, m.token)
}

// Abandon stops renewing the lease, so that a standby can take over. Any goroutine may call it.
func (m *Manager) Abandon() { m.lease.Store(nil) }
