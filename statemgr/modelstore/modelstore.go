// Package modelstore keeps a model's records beside the books: its bill, its tasks
// and conversation, and embeddings. None needs the lease, and a restore rewinds none.
package modelstore

import (
	"maps"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Memory keeps the records for as long as its process lasts.
type Memory struct {
	mu      sync.Mutex
	budget  counters
	shelves map[Shelf][]Record // the slices are replaced, never changed
	vectors map[string][]byte
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory {
	return &Memory{budget: counters{}, shelves: map[Shelf][]Record{}, vectors: map[string][]byte{}}
}

// Copy returns an independent Memory with the same contents.
func Copy(m *Memory) *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &Memory{budget: maps.Clone(m.budget), shelves: maps.Clone(m.shelves), vectors: maps.Clone(m.vectors)}
}

// Redis keeps the records in three hashes.
type Redis struct {
	client redis.UniversalClient
	prefix string
	known  *knownBill
}

// NewRedis returns the records whose keys start with the prefix.
func NewRedis(client redis.UniversalClient, prefix string) Redis {
	return Redis{client, prefix, new(knownBill)}
}
