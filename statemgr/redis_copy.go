package statemgr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// copyPage is how many items are copied in one round trip. A decision can have 15 kB.
const copyPage = 200

// copyRecords copies what another agent keeps beside its state and snapshots. It uses plain commands,
// since the two lie in different slots of a cluster. Before each write it calls renew, which may end it.
func (r *RedisStore) copyRecords(ctx context.Context, from *RedisStore, renew func() error) error {
	names := []string{
		"trades", "fills", "movements", "movement_ids", "decisions", "signals", "ask", "vectors", "imported",
	}
	for _, family := range []string{"candles:*", "told:*"} {
		keys, _ := ScanKeys(ctx, r.client, from.key(family)) // without SCAN, candles are fetched again
		for _, key := range keys {
			names = append(names, strings.TrimPrefix(key, from.key("")))
		}
	}
	// A pause of buying, or a call to the model, may have come under the new key already.
	merged := []string{"control", "budget"}
	for _, name := range append(names, merged...) {
		c := keyCopy{r.client, from.key(name), r.key(name), renew}
		if err := c.run(ctx, !slices.Contains(merged, name)); err != nil {
			return fmt.Errorf("copying %s: %w", c.from, failure(err))
		}
	}
	return nil
}

type keyCopy struct {
	client   redis.UniversalClient
	from, to string
	renew    func() error
}

func (c keyCopy) write(ctx context.Context, commands func(redis.Pipeliner)) error {
	if err := c.renew(); err != nil {
		return err
	}
	_, err := c.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		commands(p)
		return nil
	})
	return err
}

func (c keyCopy) run(ctx context.Context, replace bool) error {
	kind, err := c.client.Type(ctx, c.from).Result()
	if err == nil && kind != "none" && replace {
		err = c.write(ctx, func(p redis.Pipeliner) { p.Del(ctx, c.to) })
	}
	if err != nil {
		return err
	}
	switch kind {
	case "none":
		return nil
	case "stream":
		err = c.stream(ctx)
	case "hash":
		err = c.hash(ctx)
	case "list":
		err = c.list(ctx)
	default:
		var text string
		if text, err = c.client.Get(ctx, c.from).Result(); err == nil {
			err = c.write(ctx, func(p redis.Pipeliner) { p.Set(ctx, c.to, text, 0) })
		}
	}
	life, lifeErr := c.client.PTTL(ctx, c.from).Result()
	if err = errors.Join(err, lifeErr); err != nil || life <= 0 {
		return err
	}
	return c.client.PExpire(ctx, c.to, life).Err()
}

// stream keeps the entries' ids, by which the indexes and the retention go.
func (c keyCopy) stream(ctx context.Context) error {
	for start := "-"; ; {
		entries, err := c.client.Do(ctx, "XRANGE", c.from, start, "+", "COUNT", copyPage).Slice()
		if err != nil || len(entries) == 0 {
			return err
		}
		err = c.write(ctx, func(p redis.Pipeliner) {
			for _, entry := range entries {
				id, fields := entry.([]any)[0], entry.([]any)[1].([]any)
				p.Do(ctx, append([]any{"XADD", c.to, id}, fields...)...)
				start = fmt.Sprint("(", id)
			}
		})
		if err != nil {
			return err
		}
	}
}

func (c keyCopy) hash(ctx context.Context) error {
	for cursor := uint64(0); ; {
		pairs, next, err := c.client.HScan(ctx, c.from, cursor, "", copyPage).Result()
		if err == nil {
			err = c.write(ctx, func(p redis.Pipeliner) {
				for pair := range slices.Chunk(pairs, 2) {
					p.HSetNX(ctx, c.to, pair[0], pair[1])
				}
			})
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

func (c keyCopy) list(ctx context.Context) error {
	items, err := c.client.LRange(ctx, c.from, 0, -1).Result()
	if err != nil {
		return err
	}
	return c.write(ctx, func(p redis.Pipeliner) {
		for page := range slices.Chunk(items, copyPage) {
			p.RPush(ctx, c.to, page)
		}
	})
}
