package agent

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/ethrpc"
	"zqagent/internal/retry"
)

// hangLimit is how long a cycle may take, the reading of the vault's history aside.
const hangLimit = 45 * time.Second

// watchdog is what other goroutines can see of the cycle under way.
type watchdog struct {
	// aliveAt is when the cycle last showed life, in Unix nanoseconds; 0 between cycles.
	aliveAt     atomic.Int64
	reconciling atomic.Bool
	hung        atomic.Bool
	queued      ethrpc.Queued
}

func (w *watchdog) begin() { w.aliveAt.Store(time.Now().UnixNano()) }

func (w *watchdog) end() {
	w.aliveAt.Store(0)
	w.hung.Store(false)
}

// Hung reports whether the cycle under way has stopped making progress. Any goroutine may call it.
func (a *Agent) Hung() bool { return a.watchdog.hung.Load() }

// watchCycles gives the lease up when a cycle hangs. Renewing it would keep a
// standby from taking over the exits.
func (a *Agent) watchCycles(ctx context.Context, log *zap.Logger) {
	for w := &a.watchdog; retry.Sleep(ctx, time.Second); {
		switch alive := w.aliveAt.Load(); {
		case alive == 0:
		case w.reconciling.Load(), w.queued.Now(): // a long history takes its time, and so does a node's rate limit
			w.aliveAt.CompareAndSwap(alive, time.Now().UnixNano())
		case time.Since(time.Unix(0, alive)) > hangLimit && !w.hung.Swap(true):
			a.books.Abandon()
			log.Error("the cycle hangs, so the lease is left to a standby; restart this copy", zap.Duration("for", hangLimit))
		}
	}
}
