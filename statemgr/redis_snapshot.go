package statemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/statemgr/books"
)

// SaveSnapshot implements Store. It also drops the events that come before the
// oldest routine snapshot.
func (r *RedisStore) SaveSnapshot(ctx context.Context, s *Snapshot) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := r.client.HSet(ctx, r.key("snapshots"), s.ID(), text).Err(); err != nil {
		return failure(err)
	}
	infos, err := r.Snapshots(ctx)
	if err != nil {
		return err
	}
	keep, drop := thin(infos)
	oldest := s.Seq
	for _, kept := range keep {
		if !kept.Pinned {
			oldest = min(oldest, kept.Seq)
		}
	}
	_, err = r.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for _, old := range drop {
			p.HDel(ctx, r.key("snapshots"), old.ID())
		}
		p.XTrimMinID(ctx, r.key("events"), fmt.Sprintf("%d-0", oldest))
		return nil
	})
	return failure(err)
}

// Snapshots implements Store.
func (r *RedisStore) Snapshots(ctx context.Context) ([]SnapshotInfo, error) {
	ids, err := r.client.HKeys(ctx, r.key("snapshots")).Result()
	return parseSnapshotIDs(ids), failure(err)
}

// Snapshot implements Store.
func (r *RedisStore) Snapshot(ctx context.Context, id string) (*Snapshot, error) {
	text, err := r.client.HGet(ctx, r.key("snapshots"), id).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, ErrNoSnapshot
	}
	if err != nil {
		return nil, failure(err)
	}
	return parseSnapshot(text)
}

// Replay applies to a snapshot's state every stored event since, which brings
// it level with the live state. It fails if the events do not lead on from that
// snapshot, as after a restore.
func (r *RedisStore) Replay(ctx context.Context, state *books.State) error {
	// The snapshot's own commit is kept in the stream, as proof of the link.
	first, next := state.Seq, state.Seq
	w := walk{stream: "events", from: fmt.Sprintf("%d-0", first), forward: true, perRead: longRead}
	err := r.visit(ctx, w, func(message redis.XMessage) (bool, error) {
		seq := streamSeq(message.ID)
		if seq != next {
			return false, fmt.Errorf("the stored events do not lead on from commit %d: commit %d is missing", first, next)
		}
		next++
		text, _ := message.Values["events"].(string)
		events, err := books.DecodeEvents([]byte(text))
		if err == nil && seq != first {
			err = state.Replay(seq, events, new(books.Commit))
		}
		return true, err
	})
	if err == nil && next == first {
		return fmt.Errorf("the stored events do not lead on from commit %d", first)
	}
	return err
}

func streamSeq(id string) uint64 {
	number, _, _ := strings.Cut(id, "-")
	seq, _ := strconv.ParseUint(number, 10, 64)
	return seq
}

// SetAside implements Store.
func (r *RedisStore) SetAside(ctx context.Context, at time.Time) (string, uint64, error) {
	stored, err := r.client.HGetAll(ctx, r.key("state")).Result()
	if err != nil {
		return "", 0, failure(err)
	}
	last, err := r.client.XRevRangeN(ctx, r.key("events"), "+", "-", 1).Result()
	if err != nil {
		return "", 0, failure(err)
	}
	seq := streamSeq(stored["seq"])
	if len(last) > 0 {
		seq = max(seq, streamSeq(last[0].ID))
	}
	if len(stored) == 0 {
		return "", seq, nil
	}
	key := r.key("corrupt:" + at.UTC().Format(snapshotTimeLayout))
	return key, seq, failure(r.client.HSet(ctx, key, stored).Err())
}
