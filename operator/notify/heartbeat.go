package notify

import (
	"context"
	"time"

	"zqagent/internal/retry"

	"go.uber.org/zap"
)

// beatSpacing keeps a short interval from flooding the monitor.
const beatSpacing = time.Second

// Heartbeat fetches a URL on request, from a goroutine of its own. A failed
// fetch is not repeated: a late one would vouch for a process that may be stuck.
type Heartbeat struct {
	due           chan struct{}
	shut, abandon context.CancelFunc
	done          chan struct{}
}

// NewHeartbeat returns a heartbeat that has not beaten yet.
func NewHeartbeat(url string, log *zap.Logger) *Heartbeat {
	running, abandon := context.WithCancel(context.Background())
	open, shut := context.WithCancel(running)
	h := &Heartbeat{make(chan struct{}, 1), shut, abandon, make(chan struct{})}
	go func() {
		defer close(h.done)
		var failing logThrottle
		for h.await(open) {
			if _, err := call(running, url, nil, requestTimeout); err == nil {
				failing = logThrottle{}
			} else if running.Err() == nil && failing.due() {
				log.Warn("the heartbeat was not delivered; check heartbeat_url", zap.Error(err))
			}
			retry.Sleep(open, beatSpacing)
		}
	}()
	return h
}

// await reports whether a beat is due, and waits for one until Close.
func (h *Heartbeat) await(open context.Context) bool {
	select {
	case <-h.due:
		return true
	case <-open.Done():
	}
	select {
	case <-h.due:
		return true
	default:
		return false
	}
}

// Beat asks for a fetch, and never waits.
func (h *Heartbeat) Beat() { signal(h.due) }

// Close makes a fetch that is due, if ctx lasts, and stops.
func (h *Heartbeat) Close(ctx context.Context) {
	defer h.abandon()
	defer context.AfterFunc(ctx, h.abandon)()
	h.shut()
	<-h.done
}
