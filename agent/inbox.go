package agent

import (
	"context"
	"sync"
)

// inbox holds functions for the next cycle to run.
type inbox struct {
	mu      sync.Mutex
	waiting []func()
}

func (i *inbox) put(f func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.waiting = append(i.waiting, f)
}

func (i *inbox) run() {
	i.mu.Lock()
	waiting := i.waiting
	i.waiting = nil
	i.mu.Unlock()
	for _, f := range waiting {
		f()
	}
}

// runAsync runs slow work on its own goroutine. The function that it returns is
// run by the next cycle, which starts at once.
func (a *Agent) runAsync(work func(ctx context.Context) func()) {
	a.workers.Go(func() {
		a.inbox.put(work(a.workCtx))
		a.Wake()
	})
}

// Wake starts the next cycle now. Any goroutine may call it.
func (a *Agent) Wake() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}
