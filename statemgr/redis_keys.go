package statemgr

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// ScanKeys returns the keys that match a pattern, on every master of a cluster.
func ScanKeys(ctx context.Context, client redis.UniversalClient, pattern string) (keys []string, err error) {
	var mu sync.Mutex
	scan := func(ctx context.Context, server redis.Cmdable) error {
		found := server.Scan(ctx, 0, pattern, 1000).Iterator()
		for key := range found.Vals(ctx) {
			mu.Lock()
			keys = append(keys, key)
			mu.Unlock()
		}
		return found.Err()
	}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		err = cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
			return scan(ctx, master)
		})
	} else {
		err = scan(ctx, client)
	}
	return keys, ExplainRedis(err)
}

// Claim reports whether this call is the first to ask for a key within its time to live.
func Claim(ctx context.Context, client redis.Cmdable, key string, ttl time.Duration) (bool, error) {
	// The value says whose claim it is, since the client repeats a command whose reply was lost.
	mine := rand.Text()
	if err := client.SetArgs(ctx, key, mine, redis.SetArgs{Mode: "NX", TTL: ttl}).Err(); !errors.Is(err, redis.Nil) {
		return err == nil, err
	}
	holder, err := client.Get(ctx, key).Result()
	return holder == mine, err
}
