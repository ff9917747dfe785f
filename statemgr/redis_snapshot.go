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
