package statemgr

import (
	"context"
	"maps"

	"github.com/redis/go-redis/v9"
)

// VectorStore keeps the embeddings of memories, apart from the state so that
// snapshots stay small. They can always be computed again, and need no lease.
type VectorStore interface {
	Vectors(ctx context.Context) (map[string][]byte, error)
	// PutVectors adds some vectors, and drops every one that keep does not name.
	PutVectors(ctx context.Context, add map[string][]byte, keep map[string]bool) error
}

// Vectors implements VectorStore.
func (m *MemoryStore) Vectors(context.Context) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.vectors), nil
}

// PutVectors implements VectorStore.
func (m *MemoryStore) PutVectors(_ context.Context, add map[string][]byte, keep map[string]bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.vectors, add)
	maps.DeleteFunc(m.vectors, func(name string, _ []byte) bool { return !keep[name] })
	return nil
}

// Vectors implements VectorStore.
func (r *RedisStore) Vectors(ctx context.Context) (map[string][]byte, error) {
	fields, err := r.client.HGetAll(ctx, r.key("vectors")).Result()
	vectors := make(map[string][]byte, len(fields))
	for name, vector := range fields {
		vectors[name] = []byte(vector)
	}
	return vectors, ExplainRedis(err)
}

// PutVectors implements VectorStore.
func (r *RedisStore) PutVectors(ctx context.Context, add map[string][]byte, keep map[string]bool) error {
	key := r.key("vectors")
	stored, err := r.client.HKeys(ctx, key).Result()
	if err != nil {
		return ExplainRedis(err)
	}
	_, err = r.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for _, name := range stored {
			if !keep[name] {
				p.HDel(ctx, key, name)
			}
		}
		for name, vector := range add {
			if keep[name] {
				p.HSet(ctx, key, name, vector)
			}
		}
		return nil
	})
	return ExplainRedis(err)
}
