package rpc

import (
	"context"
	"sync/atomic"
	"time"
)

// Priority says whose calls go first when a node's budget is short.
type Priority int

// The priorities, lowest first.
const (
	// Background is for candles and history, which can always wait.
	Background Priority = iota - 1
	// Normal is that of a context that names none.
	Normal
	// Watch is for the read that tells whether an exit is due.
	Watch
	// Exit is for an exit that is due, and for the owner's commands.
	Exit
)

// urgency is a priority, and since when its work has been under way. Of two
// exits the older then finishes first, where taking turns would delay both.
type urgency struct {
	priority Priority
	since    time.Time
}

type urgencyKey struct{}

// WithPriority returns a context whose requests have that priority. Whatever is
// done on behalf of an exit stays an exit.
func WithPriority(ctx context.Context, priority Priority) context.Context {
	if PriorityOf(ctx) == Exit {
		return ctx
	}
	return context.WithValue(ctx, urgencyKey{}, urgency{priority, time.Now()})
}

// PriorityOf returns the priority of a context's requests.
func PriorityOf(ctx context.Context) Priority { return urgencyOf(ctx).priority }

func urgencyOf(ctx context.Context) urgency {
	if u, ok := ctx.Value(urgencyKey{}).(urgency); ok {
		return u
	}
	return urgency{Normal, time.Now()}
}

func (u urgency) before(other urgency) bool {
	return u.priority > other.priority || u.priority == other.priority && u.since.Before(other.since)
}

// Queued tells whether any request of a context is waiting its turn at a node.
// Such a wait is bounded, and is not to be mistaken for a hang.
type Queued struct{ requests atomic.Int64 }

type queuedKey struct{}

// Track returns a context whose requests q follows.
func (q *Queued) Track(ctx context.Context) context.Context {
	return context.WithValue(ctx, queuedKey{}, q)
}

// Waiting reports whether a request is waiting.
func (q *Queued) Waiting() bool { return q.requests.Load() > 0 }

// markQueued counts one of the context's requests as waiting, until done is called.
func markQueued(ctx context.Context) (done func()) {
	q, tracked := ctx.Value(queuedKey{}).(*Queued)
	if !tracked {
		return func() {}
	}
	q.requests.Add(1)
	return func() { q.requests.Add(-1) }
}
