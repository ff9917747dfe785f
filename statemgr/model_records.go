package statemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"zqagent/internal/lists"

	"github.com/redis/go-redis/v9"
)

// ErrOvertaken means that another process has changed a record since it was read.
var ErrOvertaken = errors.New("another process has changed the record")

const (
	// RecordsKept is how many records a shelf holds. A new one pushes out the oldest.
	RecordsKept = 50
	// RecordBytesMax bounds one record.
	RecordBytesMax = 2 << 20
)

// Shelf names a kind of Record.
type Shelf string

// The shelves.
const (
	ShelfQuestions    Shelf = "question"     // the tasks of ask
	ShelfDecisions    Shelf = "decision"     // the tasks of the latest decisions
	ShelfConversation Shelf = "conversation" // what ask remembers
	ShelfVault        Shelf = "vault"        // when the vault was made
)

// Record is one thing on a shelf, such as a task as far as it has got.
type Record struct {
	Shelf Shelf
	ID    string
	// Version counts the writes, from 1.
	Version int
	Body    json.RawMessage
}

// AskStore keeps tasks and the conversation. It needs no lease, and a restore
// never rewinds it.
type AskStore interface {
	// PutRecord stores a record whose Version follows the stored one, and
	// otherwise returns ErrOvertaken. Repeating the last write does nothing.
	PutRecord(ctx context.Context, r Record) error
	// Records returns a shelf's records, in the order of their first writes.
	Records(ctx context.Context, shelf Shelf) ([]Record, error)
}

func (r Record) check() error {
	if len(r.Body) > RecordBytesMax {
		return fmt.Errorf("a %s of %d bytes is too large to store; lower llm.max_steps", r.Shelf, len(r.Body))
	}
	return nil
}

// PutRecord implements AskStore.
func (m *MemoryStore) PutRecord(_ context.Context, r Record) error {
	if err := r.check(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	shelf := slices.Clone(m.shelves[r.Shelf])
	r.Body = slices.Clone(r.Body)
	switch i := slices.IndexFunc(shelf, func(old Record) bool { return old.ID == r.ID }); {
	case i < 0 && r.Version == 1:
		shelf = lists.Last(append(shelf, r), RecordsKept)
	case i >= 0 && shelf[i].Version == r.Version-1:
		shelf[i] = r
	case i < 0 || shelf[i].Version != r.Version || !slices.Equal(shelf[i].Body, r.Body):
		return ErrOvertaken
	}
	m.shelves[r.Shelf] = shelf
	return nil
}

// Records implements AskStore.
func (m *MemoryStore) Records(_ context.Context, shelf Shelf) ([]Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.shelves[shelf]), nil
}

// The hash has a field "SHELF/ID" for each record, holding "VERSION BODY", and a
// field "SHELF" that lists the shelf's ids, oldest first.
var (
	putRecordScript = redis.NewScript(`
local key, shelf, id, version = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local field, text = shelf .. '/' .. id, ARGV[3] .. ' ' .. ARGV[4]
local old = redis.call('HGET', key, field)
if old == text then return 1 end
if (old and tonumber(string.match(old, '^%d+')) or 0) ~= version - 1 then return 0 end
redis.call('HSET', key, field, text)
if not old then
  local ids = cjson.decode(redis.call('HGET', key, shelf) or '[]')
  table.insert(ids, id)
  while #ids > tonumber(ARGV[5]) do redis.call('HDEL', key, shelf .. '/' .. table.remove(ids, 1)) end
  redis.call('HSET', key, shelf, cjson.encode(ids))
end
return 1`)

	recordsScript = redis.NewScript(`
local found = {}
for _, id in ipairs(cjson.decode(redis.call('HGET', KEYS[1], ARGV[1]) or '[]')) do
  local text = redis.call('HGET', KEYS[1], ARGV[1] .. '/' .. id)
  if text then table.insert(found, id); table.insert(found, text) end
end
return found`)
)

// PutRecord implements AskStore.
func (r *RedisStore) PutRecord(ctx context.Context, record Record) error {
	if err := record.check(); err != nil {
		return err
	}
	stored, err := putRecordScript.Run(ctx, r.client, []string{r.key("ask")},
		string(record.Shelf), record.ID, record.Version, []byte(record.Body), RecordsKept).Bool()
	if err == nil && !stored {
		return ErrOvertaken
	}
	return ExplainRedis(err)
}

// Records implements AskStore.
func (r *RedisStore) Records(ctx context.Context, shelf Shelf) ([]Record, error) {
	found, err := recordsScript.Run(ctx, r.client, []string{r.key("ask")}, string(shelf)).StringSlice()
	if err != nil {
		return nil, ExplainRedis(err)
	}
	var records []Record
	for pair := range slices.Chunk(found, 2) {
		number, body, _ := strings.Cut(pair[1], " ")
		version, err := strconv.Atoi(number)
		if err != nil || !json.Valid([]byte(body)) {
			return nil, fmt.Errorf("field %s/%s of %s is damaged; remove it with HDEL", shelf, pair[0], r.key("ask"))
		}
		records = append(records, Record{shelf, pair[0], version, json.RawMessage(body)})
	}
	return records, nil
}
