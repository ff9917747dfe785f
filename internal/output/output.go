// Package output writes to a terminal, a pipe or a file without ever making the
// writer wait, so that a reader who has stopped or gone cannot hold up trading.
package output

import (
	"io"
	"sync"
	"time"
)

// queueBytesMax is how much may wait to be written. What comes after that is dropped.
const queueBytesMax = 4 << 20

// Queue is an io.Writer that never blocks and never fails. It is safe for concurrent use.
type Queue struct {
	to   io.Writer
	wake chan struct{}
	done chan struct{}

	mu      sync.Mutex
	waiting []byte
	dropped int
	closed  bool
}

// NewQueue starts writing to a stream. Each time that it has caught up after
// dropping writes, it tells how many.
func NewQueue(to io.Writer, tellDropped func(writes int)) *Queue {
	q := &Queue{to: to, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go q.drain(tellDropped)
	return q
}

// Write takes all of p or, while the queue is full, none of it, so lines stay whole.
func (q *Queue) Write(p []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= queueBytesMax {
		q.dropped++
	} else {
		q.waiting = append(q.waiting, p...)
	}
	q.signal()
	return len(p), nil
}

// Unwrap returns the stream, to ask whether it is a terminal.
func (q *Queue) Unwrap() io.Writer { return q.to }

func (q *Queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *Queue) drain(tellDropped func(int)) {
	defer close(q.done)
	for closed := false; !closed; {
		<-q.wake
		q.mu.Lock()
		text, dropped := q.waiting, q.dropped
		q.waiting, q.dropped, closed = nil, 0, q.closed
		q.mu.Unlock()
		if len(text) > 0 {
			_, _ = q.to.Write(text) // a stream that is gone has nowhere to say so
		}
		if dropped > 0 {
			tellDropped(dropped)
		}
	}
}

// Close writes what waits, and gives up on that after a while.
func (q *Queue) Close(patience time.Duration) {
	q.mu.Lock()
	q.closed = true
	q.signal()
	q.mu.Unlock()
	select {
	case <-q.done:
	case <-time.After(patience):
	}
}
