package ethrpc

import (
	"context"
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
	// Watch is for the look that tells whether an exit is due.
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

// WithPriority returns a context whose requests have that priority.
func WithPriority(ctx context.Context, priority Priority) context.Context {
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
