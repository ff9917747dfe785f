package agent

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/retry"
	"zqagent/statemgr"
)

// hangLimit is how long a cycle may take, apart from reading the vault's history.
const hangLimit = 45 * time.Second

// watchdog is what other goroutines can see of the cycle under way.
type watchdog struct {
	// aliveAt is when the cycle last showed life, in Unix nanoseconds. It is 0 between cycles.
	aliveAt     atomic.Int64
	reconciling atomic.Bool
	hung        atomic.Bool
	rateLimit   RateLimit // or nil
}

func (w *watchdog) track(ctx context.Context) context.Context {
	if w.rateLimit == nil {
		return ctx
	}
	return w.rateLimit.Track(ctx)
}

func (w *watchdog) begin() { w.aliveAt.Store(time.Now().UnixNano()) }

func (w *watchdog) end() {
	w.aliveAt.Store(0)
	w.hung.Store(false)
}

// watch gives the lease up when a cycle hangs. Renewing it would keep a standby from
// taking over the exits.
func (w *watchdog) watch(ctx context.Context, books *statemgr.Manager, log *zap.Logger) {
	for retry.Sleep(ctx, time.Second) {
		switch alive := w.aliveAt.Load(); {
		case alive == 0:
		case w.reconciling.Load(), w.rateLimit != nil && w.rateLimit.Waiting():
			// A long history takes its time, and so does a node's rate limit.
			w.aliveAt.CompareAndSwap(alive, time.Now().UnixNano())
		case time.Since(time.Unix(0, alive)) > hangLimit && !w.hung.Swap(true):
			books.Abandon()
			log.Error("the cycle hangs, so the lease is left to a standby; restart this copy",
				zap.Duration("for", hangLimit))
		}
	}
}
