package app

import (
	"fmt"
	"slices"
	"sync"

	"go.uber.org/zap"
)

// pool holds what the agents of one process share: connections, markets and
// candle sources. A single agent has its own.
type pool struct {
	// many is set when more than one agent draws on it.
	many bool

	mu      sync.Mutex
	slots   map[string]*slot
	closers []func()
}

type slot struct {
	mu    sync.Mutex
	value any
}

// pooled returns the thing that the key names, and opens it if nobody has. A
// failure is not kept, so the next caller tries again.
func pooled[T any](p *pool, key []any, open func() (T, error)) (T, error) {
	name := fmt.Sprintf("%T %v", *new(T), key)
	p.mu.Lock()
	if p.slots[name] == nil {
		p.slots[name] = new(slot)
	}
	s := p.slots[name]
	p.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value != nil {
		return s.value.(T), nil
	}
	value, err := open()
	if err == nil {
		s.value = value
	}
	return value, err
}

func (p *pool) onClose(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closers = append(p.closers, f)
}

func (p *pool) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

// Join has an app share another's connections, markets and candles, and log under a name.
func (a *App) Join(first *App, name string) {
	first.pool.many = true
	a.pool, a.Log, a.terminal = first.pool, a.Log.With(zap.String("config", name)), false
}
