package app

import (
	"io"
	"sync"
	"time"
)

// queueBytesMax is how much may wait to be written. What comes after that is dropped.
const queueBytesMax = 4 << 20

// OutputQueue is an io.Writer that never blocks and never fails, so that a terminal or a pipe whose
// reader has gone cannot hold up trading. It is safe for concurrent use.
type OutputQueue struct {
	to   io.Writer
	wake chan struct{}
	done chan struct{}

	mu      sync.Mutex
	waiting []byte
	dropped int
	closed  bool
}

// NewOutputQueue starts writing to a stream. Each time that it has caught up after
// dropping writes, it tells how many.
func NewOutputQueue(to io.Writer, tellDropped func(writes int)) *OutputQueue {
	q := &OutputQueue{to: to, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go q.drain(tellDropped)
	return q
}

// Write takes all of p or, while the queue is full, none of it, so lines stay whole.
func (q *OutputQueue) Write(p []byte) (int, error) {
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
func (q *OutputQueue) Unwrap() io.Writer { return q.to }

func (q *OutputQueue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *OutputQueue) drain(tellDropped func(int)) {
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
func (q *OutputQueue) Close(patience time.Duration) {
	q.mu.Lock()
	q.closed = true
	q.signal()
	q.mu.Unlock()
	select {
	case <-q.done:
	case <-time.After(patience):
	}
}
