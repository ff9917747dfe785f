package agent

import (
	"context"
	"sync"
	"sync/atomic"
)

// background runs slow work beside the cycle, and hands each result to the next cycle.
type background struct {
	// ctx outlives single cycles, and ends at stop.
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	wakeups chan struct{}

	mu      sync.Mutex
	results []result
	// delivered spares an idle cycle the lock.
	delivered atomic.Bool
}

// result is the end of some slow work. It runs on the cycle's goroutine.
type result func(*cycle)

func newBackground() *background {
	b := &background{wakeups: make(chan struct{}, 1)}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	return b
}

// start runs work on its own goroutine. When that ends, the next cycle starts at once.
func (b *background) start(work func(context.Context) result) {
	b.workers.Go(func() {
		b.deliver(work(b.ctx))
		b.wake()
	})
}

func (b *background) deliver(r result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.results = append(b.results, r)
	b.delivered.Store(true)
}

// collect runs the results that have come since the last cycle.
func (b *background) collect(c *cycle) {
	if !b.delivered.Load() {
		return
	}
	b.mu.Lock()
	results := b.results
	b.results = nil
	b.delivered.Store(false)
	b.mu.Unlock()
	for _, r := range results {
		r(c)
	}
}

func (b *background) wake() {
	select {
	case b.wakeups <- struct{}{}:
	default:
	}
}

func (b *background) stop() {
	b.cancel()
	b.workers.Wait()
}
