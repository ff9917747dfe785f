package notify

import (
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"zqagent/internal/retry"
)

// beatSpacing keeps a short interval from flooding the monitor.
const beatSpacing = time.Second

// Heartbeat fetches a URL on request, from a goroutine of its own. A failed
// fetch is not repeated: a late one would vouch for a process that may be stuck.
type Heartbeat struct {
	worker
	due atomic.Bool
}

// NewHeartbeat returns a heartbeat that has not beaten yet.
func NewHeartbeat(url string, log *zap.Logger) *Heartbeat {
	h := new(Heartbeat)
	var failing logThrottle
	h.start(func() {
		if !h.due.Swap(false) {
			return
		}
		if _, err := call(h.running, url, nil, requestTimeout); err == nil {
			failing = logThrottle{}
		} else if h.running.Err() == nil && failing.due() {
			log.Warn("the heartbeat was not delivered; check heartbeat_url", zap.Error(err))
		}
		retry.Sleep(h.open, beatSpacing)
	})
	return h
}

// Beat asks for a fetch, and never waits.
func (h *Heartbeat) Beat() {
	h.due.Store(true)
	signal(h.arrived)
}
