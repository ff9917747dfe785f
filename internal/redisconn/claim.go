package redisconn

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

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
