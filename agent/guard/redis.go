package guard

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"zqagent/internal/retry"
	"zqagent/statemgr/books"
)

const (
	// readPauseMax is the longest time between two reads, and readTimeout bounds one.
	readPauseMax = 10 * time.Second
	readTimeout  = 5 * time.Second
	// firstReadWait is how long the first cycle waits for the agent's stops.
	firstReadWait = 2 * time.Second
)

var (
	errNotRead   = errors.New("it has not answered yet")
	errNoneThere = errors.New("no agent has stored anything for this vault; check that redis_url is the agent's")
)

// agentRedis reads the agent's state, beside the cycle. It only ever reads.
type agentRedis struct {
	load func(context.Context) (*books.State, error)
	// state is the last that was read. fault is why the last read failed, or nil.
	state atomic.Pointer[books.State]
	fault atomic.Pointer[error]
	tried chan struct{} // closed after the first read
}

// FollowAgent reads the agent's state, about once an interval, until ctx ends.
func (g *Guard) FollowAgent(ctx context.Context, interval time.Duration) {
	r := &g.redis
	if r.load == nil {
		g.opts.Log.Info("redis_url is not set, " +
			"so the guard knows no stop but trading.stop_loss_pct and those that it remembers")
		close(r.tried)
		return
	}
	r.fault.Store(&errNotRead)
	r.read(ctx)
	close(r.tried)
	for retry.Sleep(ctx, min(interval, readPauseMax)) {
		r.read(ctx)
	}
}

func (r *agentRedis) read(ctx context.Context) {
	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	state, err := r.load(reading)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		r.fault.Store(&err)
	case state == nil:
		r.fault.Store(&errNoneThere)
	default:
		r.state.Store(state)
		r.fault.Store(nil)
	}
}
