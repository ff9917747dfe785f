package statemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/statemgr/books"
)

// errInvalidCommit marks a bug: memory holds a state that its own checks refuse.
var errInvalidCommit = errors.New("internal error")

// RedisStore is a Store in Redis 6.2 or later: a single server, Sentinel or
// Cluster. All of one agent's keys share a hash slot.
type RedisStore struct {
	client            redis.UniversalClient
	identity          books.Identity
	decisionRetention time.Duration
	decisionSizes     decisionSizes
	commitKeys        []string
	view              books.ViewEncoder
	tradeIndex        *streamIndex
	decisionIndex     *streamIndex
	known             knownBill
	waker             *Waker
	backup            *Folder // or nil
}

// NewRedisStore returns the store of the agent whose vault or name the identity
// gives. Decisions are kept for the retention; 0 keeps them all.
func NewRedisStore(client redis.UniversalClient, id books.Identity, decisionRetention time.Duration) *RedisStore {
	r := &RedisStore{client: client, identity: id, decisionRetention: decisionRetention, commitKeys: []string{id.Key()}}
	r.tradeIndex, r.decisionIndex, r.waker = newStreamIndex(), newStreamIndex(), NewWaker(client)
	for _, name := range []string{"state", "events", "trades", "fills", "decisions", "lease", "control",
		"imported", "movements", "movement_ids"} {
		r.commitKeys = append(r.commitKeys, r.key(name))
	}
	return r
}

func (r *RedisStore) key(name string) string { return "{" + r.identity.Key() + "}:" + name }

// failure says that an error came from Redis, and what to do about it.
func failure(err error) error {
	err = ExplainRedis(err)
	if errors.Is(err, errWrongType) {
		return fmt.Errorf("%w: %w", books.ErrUnusable, err)
	}
	return err
}

// script runs a script that replies with an outcome and the control hash's fields.
func (r *RedisStore) script(
	ctx context.Context, script *redis.Script, keys []string, args ...any,
) (books.Control, error) {
	reply, err := script.Run(ctx, r.client, keys, args...).Slice()
	if err != nil {
		return books.Control{}, failure(err)
	}
	switch reply[0] {
	case "standby":
		return books.Control{}, ErrStandby
	case "lost":
		return books.Control{}, ErrLeaseLost
	case "stopped":
		return books.Control{}, ErrBuyingPaused
	}
	var fields []string
	for _, field := range reply[1].([]any) {
		fields = append(fields, field.(string))
	}
	return parseControl(fields), nil
}

// Load implements Store.
func (r *RedisStore) Load(ctx context.Context) (Stored, error) {
	var stored *redis.MapStringStringCmd
	var history *redis.IntCmd
	// A full server refuses a transaction. In this order a first commit in between does no harm.
	if _, err := r.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		history, stored = p.Exists(ctx, r.key("events")), p.HGetAll(ctx, r.key("state"))
		return nil
	}); err != nil {
		return Stored{}, failure(err)
	}
	if len(stored.Val()) == 0 {
		if history.Val() > 0 {
			return Stored{}, books.Corrupt(fmt.Errorf("%s is gone but its events are there, "+
				"as after an eviction", r.key("state")))
		}
		return Stored{}, nil
	}
	fields := map[string]json.RawMessage{}
	for name, text := range stored.Val() {
		fields[name] = json.RawMessage(text)
	}
	delete(fields, "writer")
	state := new(books.State)
	if err := state.Decode(fields); err != nil {
		return Stored{}, err
	}
	writer, _, _ := strings.Cut(stored.Val()["writer"], "/")
	return Stored{state, writer}, nil
}

// Import implements Store. The reference agent names its key as its user typed
// the address: with a checksum, in lower case or in upper.
func (r *RedisStore) Import(ctx context.Context) (*books.Imported, error) {
	if r.identity.Paper != "" {
		return nil, nil
	}
	digits := r.identity.Vault.Hex()[2:]
	var best *books.Imported
	for _, spelling := range []string{digits, strings.ToLower(digits), strings.ToUpper(digits)} {
		key := "agent:0x" + spelling
		text, err := r.client.Get(ctx, key).Bytes()
		if errors.Is(err, redis.Nil) {
			continue
		}
		if err != nil {
			return nil, failure(err)
		}
		imported, err := books.ParseReference(key, text)
		if err != nil {
			return nil, err
		}
		if best == nil || imported.TotalTrades > best.TotalTrades {
			best = imported
		}
	}
	return best, nil
}
