package redisconn

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Keys returns the keys that match a pattern, on every master of a cluster.
func Keys(ctx context.Context, client redis.UniversalClient, pattern string) (keys []string, err error) {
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
		err = cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { return scan(ctx, master) })
	} else {
		err = scan(ctx, client)
	}
	return keys, Explain(err)
}
