package rpc

import (
	"context"
	"time"
)

// gatherBusyMax is how long a gathering waits for the one before it to be answered.
const gatherBusyMax = 2 * time.Second

// gathering is the callers that want the same kind of thing at about the same time.
type gathering[T, R any] struct {
	wishes  []T
	waiting int
	closed  bool // to newcomers
	cancel  context.CancelFunc
	done    chan struct{}
	result  R
	err     error
}

type gatheringKey struct {
	topic    string
	priority Priority
}

// Together fetches once for all who come with the same topic and priority within
// Options.Gather of the first, or while the fetch before is still under way. So the
// busier a node is, the more share each call. The fetch starts after the last has
// joined, so nobody gets an answer older than its question. All get the same result,
// and must not change it. A topic always has the same types.
func Together[T, R any](
	ctx context.Context, c *Client, topic string, wish T, fetch func(context.Context, []T) (R, error),
) (R, error) {
	if c.opts.Gather == 0 {
		return fetch(ctx, []T{wish})
	}
	defer markQueued(ctx)()
	key := gatheringKey{topic, PriorityOf(ctx)}
	c.mu.Lock()
	g, _ := c.gatherings[key].(*gathering[T, R])
	if g == nil || g.closed {
		g = gather(ctx, c, key, g, fetch)
	}
	g.wishes = append(g.wishes, wish)
	g.waiting++
	c.mu.Unlock()

	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		g.waiting--
		if g.waiting > 0 {
			return
		}
		g.cancel()
		if c.gatherings[key] == g {
			delete(c.gatherings, key)
		}
	}()
	select {
	case <-g.done:
		return g.result, g.err
	case <-ctx.Done():
		var none R
		return none, ctx.Err()
	}
}

// gather opens a gathering after another, which may be nil. The client's lock is held.
func gather[T, R any](
	ctx context.Context, c *Client, key gatheringKey, before *gathering[T, R],
	fetch func(context.Context, []T) (R, error),
) *gathering[T, R] {
	// The first to come may leave before the others.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	g := &gathering[T, R]{cancel: cancel, done: make(chan struct{})}
	c.gatherings[key] = g
	time.AfterFunc(c.opts.Gather, func() {
		defer close(g.done)
		if before != nil {
			select {
			case <-before.done:
			case <-ctx.Done():
			case <-time.After(gatherBusyMax):
			}
		}
		c.mu.Lock()
		g.closed = true
		c.mu.Unlock()
		g.result, g.err = fetch(ctx, g.wishes)
	})
	return g
}

// Once is Together for callers who all want the very same thing.
func Once[R any](ctx context.Context, c *Client, topic string, fetch func(context.Context) (R, error)) (R, error) {
	return Together(ctx, c, topic, struct{}{}, func(ctx context.Context, _ []struct{}) (R, error) { return fetch(ctx) })
}
