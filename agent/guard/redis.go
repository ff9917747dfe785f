package guard

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"zqagent/internal/app"
	"zqagent/internal/retry"
	"zqagent/statemgr"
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
	app *app.App
	// state is the last that was read. fault is why the last read failed, or nil.
	state atomic.Pointer[books.State]
	fault atomic.Pointer[error]
	tried chan struct{} // closed after the first read
}

func newAgentRedis(a *app.App) *agentRedis { return &agentRedis{app: a, tried: make(chan struct{})} }

// follow reads until ctx ends.
func (r *agentRedis) follow(ctx context.Context) {
	cfg := r.app.Config
	if cfg.RedisURL == "" {
		r.app.Log.Info("redis_url is not set, so the guard knows no stop but trading.stop_loss_pct and those that it remembers")
		close(r.tried)
		return
	}
	r.fault.Store(&errNotRead)
	r.read(ctx)
	close(r.tried)
	for retry.Sleep(ctx, min(cfg.Interval, readPauseMax)) {
		r.read(ctx)
	}
}

func (r *agentRedis) read(ctx context.Context) {
	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var stored statemgr.Stored
	client, err := r.app.Redis(reading)
	if err == nil {
		stored, err = statemgr.NewRedisStore(client, books.Identity{Vault: r.app.Config.Vault}, 0).Load(reading)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		r.fault.Store(&err)
	case stored.State == nil:
		r.fault.Store(&errNoneThere)
	default:
		r.state.Store(stored.State)
		r.fault.Store(nil)
	}
}

func (r *agentRedis) awaitFirst(ctx context.Context) {
	select {
	case <-r.tried:
	case <-ctx.Done():
	case <-time.After(firstReadWait):
	}
}
