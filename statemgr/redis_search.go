package statemgr

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"zqagent/statemgr/books"
)

// headingsPerRead keeps one read to a few milliseconds, during which Redis serves nobody else.
const headingsPerRead = 200

// headingsScript returns a stream's length, its first id, and the headings of the
// entries from an id on. Prompts never leave Redis.
var headingsScript = redis.NewScript(`
local first, headings = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1], {}
for i, entry in ipairs(redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', ARGV[2])) do
  local fields = {}
  for at = 1, #entry[2], 2 do
    fields[entry[2][at]] = entry[2][at + 1]
  end
  local readable, record = pcall(cjson.decode, fields.fill or fields.decision)
  headings[i] = { Cursor = entry[1] }
  if readable and type(record) == 'table' then
    local token = type(record.token) == 'table' and record.token.symbol or record.token
    headings[i] = { Cursor = entry[1], Time = tonumber(record.time), Token = tostring(token),
      Action = tostring(record.action), Provider = tostring(record.provider),
      Unanswered = record.error ~= nil, Declined = record.declined == true }
  end
end
return cjson.encode({ Length = redis.call('XLEN', KEYS[1]), First = first and first[1],
  Headings = headings[1] and headings })`)

// streamIndex has the headings of a stream, in memory. Nothing is stored for it, so
// it serves a Redis of any release. Each search first reads what has been added.
type streamIndex struct {
	// turn is a lock that a request can give up waiting for.
	turn     chan struct{}
	headings []Heading
}

func newStreamIndex() *streamIndex { return &streamIndex{turn: make(chan struct{}, 1)} }

func compareStreamIDs(a, b string) int {
	parts := func(id string) (milliseconds, count uint64) {
		first, second, _ := strings.Cut(id, "-")
		milliseconds, _ = strconv.ParseUint(first, 10, 64)
		count, _ = strconv.ParseUint(second, 10, 64)
		return milliseconds, count
	}
	aTime, aCount := parts(a)
	bTime, bCount := parts(b)
	return cmp.Or(cmp.Compare(aTime, bTime), cmp.Compare(aCount, bCount))
}

func (x *streamIndex) locate(cursor string) (older int, found bool) {
	return slices.BinarySearchFunc(x.headings, cursor, func(h Heading, id string) int {
		return compareStreamIDs(h.Cursor, id)
	})
}

// update reads what the index lacks of its stream. What it read before an error is kept.
func (x *streamIndex) update(ctx context.Context, client redis.Scripter, key string) error {
	for {
		from := "-"
		if n := len(x.headings); n > 0 {
			from = "(" + x.headings[n-1].Cursor
		}
		text, err := headingsScript.Run(ctx, client, []string{key}, from, headingsPerRead).Text()
		if err != nil {
			return failure(err)
		}
		var read struct {
			Length   int
			First    string
			Headings []Heading
		}
		if err := json.Unmarshal([]byte(text), &read); err != nil {
			return fmt.Errorf("an entry of %s after %s is damaged (%w); remove it with XDEL", key, from, err)
		}
		x.headings = append(x.headings, read.Headings...)
		if len(read.Headings) == headingsPerRead {
			continue
		}
		trimmed, _ := x.locate(read.First)
		x.headings = x.headings[trimmed:]
		if len(x.headings) == read.Length {
			return nil
		}
		x.headings = nil // a reorg or a restore has removed entries
	}
}

func (x *streamIndex) page(
	ctx context.Context, client redis.Scripter, key string, q *ArchiveQuery,
) (ArchivePage, error) {
	if cursor := cmp.Or(q.Before, q.After); cursor != "" && !streamID.MatchString(cursor) {
		return ArchivePage{}, ErrCursor
	}
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return ArchivePage{}, fmt.Errorf("the records are still being read for searching (%w); "+
			"try again shortly", ctx.Err())
	}
	if err := x.update(ctx, client, key); err != nil {
		return ArchivePage{}, err
	}
	return q.Select(x.headings, x.locate), nil
}

func redisSearch[T any](
	ctx context.Context, r *RedisStore, x *streamIndex, stream string, q *ArchiveQuery,
) (found Found[T], err error) {
	if found.ArchivePage, err = x.page(ctx, r.client, r.key(stream), q); err != nil {
		return found, err
	}
	pipe := r.client.Pipeline()
	reads := make([]*redis.XMessageSliceCmd, len(found.Rows))
	for i, row := range found.Rows {
		reads[i] = pipe.XRange(ctx, r.key(stream), row.Cursor, row.Cursor)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return found, failure(err)
	}
	found.Records = map[string]*T{}
	for _, read := range reads {
		for _, message := range read.Val() {
			if found.Records[message.ID], err = decodeRecord[T](r, stream, message); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// SearchTrades serves the dashboard. The first search reads every fill's heading.
func (r *RedisStore) SearchTrades(ctx context.Context, q *ArchiveQuery) (Found[books.Entry], error) {
	return redisSearch[books.Entry](ctx, r, r.tradeIndex, "trades", q)
}

// SearchDecisions is SearchTrades for the decisions.
func (r *RedisStore) SearchDecisions(ctx context.Context, q *ArchiveQuery) (Found[books.Decision], error) {
	return redisSearch[books.Decision](ctx, r, r.decisionIndex, "decisions", q)
}
