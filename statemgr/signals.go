package statemgr

import (
	"context"
	"encoding/json"
	"slices"
	"sort"
	"strconv"

	"github.com/redis/go-redis/v9"

	"zqagent/internal/lists"
	"zqagent/market"
)

// SignalsKept is how many signals a store holds. A new one pushes out the oldest.
const SignalsKept = 10_000

// SignalStore keeps the signals that were pushed. It needs no lease, so a standby can take them.
type SignalStore interface {
	// AddSignal stores a signal whose ID is above after, and wakes the agent. It returns ErrOvertaken
	// if the store has one after that already.
	AddSignal(ctx context.Context, signal market.Signal, after int64) error
	// Signals returns those after an ID, oldest first.
	Signals(ctx context.Context, after int64) ([]market.Signal, error)
}

// Signals reads the store's, within the manager's time limit.
func (m *Manager) Signals(ctx context.Context, after int64) ([]market.Signal, error) {
	ctx, cancel := m.bounded(ctx)
	defer cancel()
	return m.store.Signals(ctx, after)
}

// AddSignal implements SignalStore.
func (m *MemoryStore) AddSignal(_ context.Context, signal market.Signal, after int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.control.LastSignal > after {
		return ErrOvertaken
	}
	m.signals, m.control.LastSignal = lists.Last(append(m.signals, signal), SignalsKept), signal.ID
	return nil
}

// Signals implements SignalStore.
func (m *MemoryStore) Signals(_ context.Context, after int64) ([]market.Signal, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	first := sort.Search(len(m.signals), func(i int) bool { return m.signals[i].ID > after })
	return slices.Clone(m.signals[first:]), nil
}

// fieldSignal starts the field of the control hash that names the newest signal. Every commit
// brings that back, so an idle agent need not ask for signals.
const fieldSignal = "signal="

var addSignalScript = redis.NewScript(`
local signals, control, prefix, id = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local fields = redis.call('HKEYS', control)
if #redis.call('XRANGE', signals, ARGV[3], '+', 'COUNT', 1) > 0 then return 0 end
redis.call('XADD', signals, 'MAXLEN', ARGV[4], id .. '-0', 'signal', ARGV[5])
for _, field in ipairs(fields) do
  if string.sub(field, 1, #prefix) == prefix then redis.call('HDEL', control, field) end
end
redis.call('HSET', control, prefix .. id, ARGV[6])
return 1`)

// AddSignal implements SignalStore.
func (r *RedisStore) AddSignal(ctx context.Context, signal market.Signal, after int64) error {
	text, err := json.Marshal(signal)
	if err != nil {
		return err
	}
	stored, err := addSignalScript.Run(ctx, r.client, []string{r.key("signals"), r.key("control")},
		fieldSignal, signal.ID, after+1, SignalsKept, text, signal.Time()).Bool()
	if err != nil {
		return failure(err)
	}
	r.announce(ctx) // also after a repeat, whose first reply was lost
	if !stored {
		return ErrOvertaken
	}
	return nil
}

// Signals implements SignalStore.
func (r *RedisStore) Signals(ctx context.Context, after int64) (signals []market.Signal, err error) {
	w := walk{stream: "signals", from: strconv.FormatInt(after+1, 10), forward: true, perRead: longRead}
	err = visitRecords(ctx, r, w, func(s *market.Signal, _ string) bool {
		signals = append(signals, *s)
		return true
	})
	return signals, err
}
