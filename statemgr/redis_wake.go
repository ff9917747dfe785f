package statemgr

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/internal/retry"
)

const (
	// wakeKey is a stream that names each agent for which a command was left. All agents share it,
	// so that a process needs one waiting connection however many vaults it runs. Publishing
	// would do the same, but needs more of an ACL.
	wakeKey   = "zqagent:wake"
	wakesKept = 1000
	// wakeWait is how long one read waits. It is under the minute after which proxies often
	// close a silent connection.
	wakeWait = 45 * time.Second
	// pollsPerFailure is how often agents poll before a read that failed is tried again.
	pollsPerFailure = 5
)

// Waker tells the agents of a process when a command has been left for them.
type Waker struct {
	client redis.UniversalClient

	mu       sync.Mutex
	watchers map[*wakeWatcher]bool
	stop     context.CancelFunc
}

type wakeWatcher struct {
	agent string
	check func(announced bool)
}

// NewWaker returns a waker, which reads only while an agent is watching.
func NewWaker(client redis.UniversalClient) *Waker {
	return &Waker{client: client, watchers: map[*wakeWatcher]bool{}}
}

// ShareWaker has the store use another's waker. Call it before WatchControl.
func (r *RedisStore) ShareWaker(w *Waker) { r.waker = w }

// WatchControl implements Store.
func (r *RedisStore) WatchControl(ctx context.Context, check func(announced bool)) {
	watcher := &wakeWatcher{r.identity.Key(), check}
	r.waker.add(ctx, watcher)
	defer r.waker.remove(watcher)
	check(false) // for what was left before it watched
	<-ctx.Done()
}

// announce wakes the agent. If that fails, it finds the command within wakeWait.
func (r *RedisStore) announce(ctx context.Context) {
	r.client.XAdd(ctx, &redis.XAddArgs{Stream: wakeKey, MaxLen: wakesKept, Values: []string{"agent", r.identity.Key()}})
}

func (w *Waker) add(ctx context.Context, watcher *wakeWatcher) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watchers[watcher] = true; len(w.watchers) == 1 {
		ctx, w.stop = context.WithCancel(context.WithoutCancel(ctx))
		go w.listen(ctx)
	}
}

func (w *Waker) remove(watcher *wakeWatcher) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.watchers, watcher); len(w.watchers) == 0 {
		w.stop()
	}
}

// listen reads the stream until ctx ends. While it cannot, the agents poll.
func (w *Waker) listen(ctx context.Context) {
	for last, sweptAt := "0", time.Now(); ctx.Err() == nil; {
		next := &redis.XReadArgs{Streams: []string{wakeKey, last}, Block: wakeWait}
		streams, err := w.client.XRead(ctx, next).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			last = "0" // the next server's clock, and so its ids, may be behind this one's
			for i := 0; i < pollsPerFailure && retry.Sleep(ctx, controlPoll); i++ {
				w.tell(nil)
			}
			continue
		}
		named := map[any]bool{}
		for _, stream := range streams {
			for _, entry := range stream.Messages {
				last, named[entry.Values["agent"]] = entry.ID, true
			}
		}
		if len(named) > 0 {
			w.tell(named)
		}
		if err != nil || time.Since(sweptAt) >= wakeWait {
			sweptAt = time.Now()
			w.tell(nil)
		}
	}
}

// tell has the named agents check for commands, or with nil every agent.
func (w *Waker) tell(named map[any]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for watcher := range w.watchers {
		if named == nil || named[watcher.agent] {
			watcher.check(named != nil)
		}
	}
}
