package statemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/redis/go-redis/v9"

	"zqagent/trade"
)

const (
	// These bound the records that one look-up reads.
	fillsSearchedMax     = 500
	decisionsSearchedMax = 200
	searchPage           = 20
)

// ErrCursor means that a cursor is none that this store gave out.
var ErrCursor = errors.New("the cursor is not one that an earlier page gave")

// Listed is a record, and the cursor that stands for its place.
type Listed[T any] struct {
	Record T
	Cursor string
}

// ArchiveStore reads parts of the trades and decisions, at a cost that does not
// grow with their number. An empty cursor stands beyond the newest record.
type ArchiveStore interface {
	// TradePage returns the fills before a cursor, newest first.
	TradePage(ctx context.Context, before string, limit int) ([]Listed[Entry], error)
	// DecisionPage returns the decisions before a cursor, newest first.
	DecisionPage(ctx context.Context, before string, limit int) ([]Listed[Decision], error)
	// FindDecision returns a decision's record, or nil. It looks back a bounded way
	// from the cursor, or without one from the decision's fill or the newest record.
	FindDecision(ctx context.Context, id trade.ID, cursor string) (*DecisionRecord, error)
	// TradesFrom visits a decision's confirmed fill and a bounded number of those
	// after it, while visit returns true.
	TradesFrom(ctx context.Context, id trade.ID, visit func(*Entry) bool) error
}

// memoryPage pages through records whose cursor is their key.
func memoryPage[R, T any](records []R, before string, limit int, list func(*R) Listed[T]) ([]Listed[T], error) {
	end := len(records)
	if before != "" {
		end--
		for end >= 0 && list(&records[end]).Cursor != before {
			end--
		}
		if end < 0 {
			return nil, ErrCursor
		}
	}
	var page []Listed[T]
	for i := end - 1; i >= 0 && len(page) < limit; i-- {
		page = append(page, list(&records[i]))
	}
	return page, nil
}

// TradePage implements ArchiveStore.
func (m *MemoryStore) TradePage(_ context.Context, before string, limit int) ([]Listed[Entry], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return memoryPage(m.trades, before, limit, func(e **Entry) Listed[Entry] { return Listed[Entry]{**e, (*e).Key()} })
}

// DecisionPage implements ArchiveStore. A sale that was signed again has several
// records under one id, so the cursor has the time too.
func (m *MemoryStore) DecisionPage(_ context.Context, before string, limit int) ([]Listed[Decision], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return memoryPage(m.decisions, before, limit, func(r *DecisionRecord) Listed[Decision] {
		return Listed[Decision]{r.Decision, fmt.Sprintf("%d-%x", r.Time, r.ID[:8])}
	})
}

// FindDecision implements ArchiveStore. Memory holds few enough to search them all.
func (m *MemoryStore) FindDecision(ctx context.Context, id trade.ID, _ string) (found *DecisionRecord, err error) {
	err = m.Decisions(ctx, func(r *DecisionRecord) bool {
		if r.ID == id {
			found = r
		}
		return found == nil
	})
	return found, err
}

// TradesFrom implements ArchiveStore.
func (m *MemoryStore) TradesFrom(_ context.Context, id trade.ID, visit func(*Entry) bool) error {
	m.mu.Lock()
	var entries []Entry
	for i := len(m.trades) - 1; i >= 0 && entries == nil && m.recorded[id.Hex()]; i-- {
		if m.trades[i].ID == id {
			entries = copies(m.trades[i:min(i+fillsSearchedMax, len(m.trades))])
		}
	}
	m.mu.Unlock()
	for i := range entries {
		if !visit(&entries[i]) {
			break
		}
	}
	return nil
}

var streamID = regexp.MustCompile(`^[1-9]\d{0,17}-\d{1,18}$`)

func decodeMessage[T any](r *RedisStore, stream, field string, message redis.XMessage) (record T, err error) {
	text, _ := message.Values[field].(string)
	if err = json.Unmarshal([]byte(text), &record); err != nil {
		err = fmt.Errorf("entry %s of %s is damaged (%w); remove it with XDEL", message.ID, r.key(stream), err)
	}
	if decision, ok := any(&record).(*DecisionRecord); ok {
		if trace, _ := message.Values["trace"].(string); json.Valid([]byte(trace)) {
			decision.Trace = json.RawMessage(trace)
		}
	}
	return record, err
}

func redisPage[T any](ctx context.Context, r *RedisStore, stream, field, before string, limit int) ([]Listed[T], error) {
	from := "+"
	if before != "" {
		if !streamID.MatchString(before) {
			return nil, ErrCursor
		}
		from = "(" + before
	}
	messages, err := r.client.XRevRangeN(ctx, r.key(stream), from, "-", int64(limit)).Result()
	page := make([]Listed[T], len(messages))
	for i, message := range messages {
		page[i].Cursor = message.ID
		if page[i].Record, err = decodeMessage[T](r, stream, field, message); err != nil {
			return nil, err
		}
	}
	return page, failure(err)
}

// TradePage implements ArchiveStore.
func (r *RedisStore) TradePage(ctx context.Context, before string, limit int) ([]Listed[Entry], error) {
	return redisPage[Entry](ctx, r, "trades", "fill", before, limit)
}

// DecisionPage implements ArchiveStore.
func (r *RedisStore) DecisionPage(ctx context.Context, before string, limit int) ([]Listed[Decision], error) {
	return redisPage[Decision](ctx, r, "decisions", "decision", before, limit)
}

// fillCursor returns where a decision's fill is in the trades, or nothing.
func (r *RedisStore) fillCursor(ctx context.Context, id trade.ID) (string, error) {
	cursor, err := r.client.HGet(ctx, r.key("fills"), id.Hex()).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return cursor, failure(err)
}

// search visits at most so many of a stream's entries. read is XRangeN or
// XRevRangeN, and end the far end of the stream.
func (r *RedisStore) search(ctx context.Context, read func(context.Context, string, string, string, int64) *redis.XMessageSliceCmd,
	stream, from, end string, most int, visit func(redis.XMessage) (bool, error),
) error {
	for range most / searchPage {
		messages, err := read(ctx, r.key(stream), from, end, searchPage).Result()
		for _, message := range messages {
			if more, err := visit(message); !more || err != nil {
				return err
			}
			from = "(" + message.ID
		}
		if len(messages) < searchPage {
			return failure(err)
		}
	}
	return nil
}

// FindDecision implements ArchiveStore. Both streams are numbered by Redis's
// clock, and a decision is stored no later than its fill.
func (r *RedisStore) FindDecision(ctx context.Context, id trade.ID, cursor string) (found *DecisionRecord, err error) {
	if cursor == "" {
		if cursor, err = r.fillCursor(ctx, id); err != nil {
			return nil, err
		}
		var millisecond int64
		if _, unfilled := fmt.Sscanf(cursor, "%d-", &millisecond); unfilled != nil {
			cursor = "+"
		} else {
			cursor = fmt.Sprint(millisecond + 1) // a script may span two
		}
	} else if !streamID.MatchString(cursor) {
		return nil, ErrCursor
	}
	err = r.search(ctx, r.client.XRevRangeN, "decisions", cursor, "-", decisionsSearchedMax, func(message redis.XMessage) (bool, error) {
		if message.Values["id"] != id.Hex() {
			return true, nil
		}
		record, err := decodeMessage[DecisionRecord](r, "decisions", "decision", message)
		found = &record
		return false, err
	})
	return found, err
}

// TradesFrom implements ArchiveStore.
func (r *RedisStore) TradesFrom(ctx context.Context, id trade.ID, visit func(*Entry) bool) error {
	cursor, err := r.fillCursor(ctx, id)
	if cursor == "" {
		return err
	}
	return r.search(ctx, r.client.XRangeN, "trades", cursor, "+", fillsSearchedMax, func(message redis.XMessage) (bool, error) {
		e, err := decodeMessage[Entry](r, "trades", "fill", message)
		return err == nil && visit(&e), err
	})
}
