package statemgr

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// knownBill is the budget's counters as this process last saw them. A Redis that
// comes back empty, or from an older dump, would otherwise grant the day's budget again.
type knownBill struct {
	mu       sync.Mutex
	counters counters // replaced, never changed
}

// keepScript takes pairs of a counter and its value. The count of calls never falls,
// so a lower one shows that writes were lost.
var keepScript = redis.NewScript(`
if tonumber(redis.call('HGET', KEYS[1], 'calls') or 0) < tonumber(ARGV[1]) then
  redis.call('HSET', KEYS[1], unpack(ARGV, 2))
end
return redis.call('HGETALL', KEYS[1])`)

// KnownBill returns the counters as last seen. They must not be changed.
func (r *RedisStore) KnownBill() map[string]int64 {
	r.known.mu.Lock()
	defer r.known.mu.Unlock()
	return r.known.counters
}

// KeepBill puts known counters back if Redis has lost them, and notes what it has then.
func (r *RedisStore) KeepBill(ctx context.Context, known map[string]int64) error {
	args := []any{known["calls"]}
	for field, value := range known {
		args = append(args, field, value)
	}
	fields, err := keepScript.Run(ctx, r.client, []string{r.key("budget")}, args...).StringSlice()
	if err != nil {
		return ExplainRedis(err)
	}
	seen := counters{}
	for pair := range slices.Chunk(fields, 2) {
		seen[pair[0]], _ = strconv.ParseInt(pair[1], 10, 64) // Bill reports one that is no number
	}
	r.known.mu.Lock()
	defer r.known.mu.Unlock()
	if seen["calls"] >= r.known.counters["calls"] {
		r.known.counters = seen
	}
	return nil
}

// KnownBill returns nothing, since memory cannot lose its bill while the process lasts.
func (m *MemoryStore) KnownBill() map[string]int64 { return nil }

// KeepBill does nothing, for the same reason.
func (m *MemoryStore) KeepBill(context.Context, map[string]int64) error { return nil }
