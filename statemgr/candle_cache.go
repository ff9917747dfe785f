package statemgr

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/market"
)

const (
	// candlesLife is how long candles outlast their last update, so that those of
	// settings that are no longer used go away.
	candlesLife = 90 * 24 * time.Hour
	// candlesTimeout bounds the wait for a Redis that hangs.
	candlesTimeout = 3 * time.Second
)

// CandleCache keeps candles in Redis, as a list for each series, oldest first. They can
// always be fetched again, so they need no lease.
type CandleCache struct {
	Client redis.UniversalClient
	// Agent is the key of the agent's view, which is the hash tag of its other keys.
	Agent    string
	ReadOnly bool
}

func (s *CandleCache) key(series string) string { return "{" + s.Agent + "}:candles:" + series }

// candleRow is a stored candle: its time, open, high, low, close and volume.
type candleRow [6]float64

func encodeCandle(c market.Candle) string {
	// A candle that is kept is finite, so it encodes.
	text, _ := json.Marshal(candleRow{float64(c.Time), c.Open, c.High, c.Low, c.Close, c.Volume})
	return string(text)
}

func decodeCandle(text string) (market.Candle, error) {
	var r candleRow
	err := json.Unmarshal([]byte(text), &r)
	c := market.Candle{Time: int64(r[0]), Open: r[1], High: r[2], Low: r[3], Close: r[4], Volume: r[5]}
	if err != nil || c.Check() != nil {
		return c, errors.New("one of them is no candle")
	}
	return c, nil
}

// Load returns the candles of a series.
func (s *CandleCache) Load(ctx context.Context, series string) ([]market.Candle, error) {
	ctx, cancel := context.WithTimeout(ctx, candlesTimeout)
	defer cancel()
	rows, err := s.Client.LRange(ctx, s.key(series), 0, -1).Result()
	if err != nil {
		return nil, ExplainRedis(err)
	}
	candles := make([]market.Candle, 0, len(rows))
	for _, text := range rows {
		c, err := decodeCandle(text)
		if err != nil {
			return nil, err
		}
		if len(candles) == 0 || c.Time > candles[len(candles)-1].Time { // two copies may have added the same
			candles = append(candles, c)
		}
	}
	return candles, nil
}

// Save adds what follows the list's last candle. It replaces the list when told to,
// and when that candle is none of these, as after Redis has come back empty.
func (s *CandleCache) Save(ctx context.Context, series string, candles []market.Candle, replace bool) error {
	if s.ReadOnly {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, candlesTimeout)
	defer cancel()
	key, fresh := s.key(series), candles
	if !replace {
		text, err := s.Client.LIndex(ctx, key, -1).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return ExplainRedis(err)
		}
		last, _ := decodeCandle(text) // what is no candle matches none
		i := slices.IndexFunc(candles, func(c market.Candle) bool { return c.Time == last.Time })
		replace, fresh = i < 0, candles[i+1:]
	}
	_, err := s.Client.TxPipelined(ctx, func(p redis.Pipeliner) error {
		if replace {
			p.Del(ctx, key)
		}
		for _, c := range fresh {
			p.RPush(ctx, key, encodeCandle(c))
		}
		p.LTrim(ctx, key, -int64(len(candles)), -1)
		p.Expire(ctx, key, candlesLife)
		return nil
	})
	return ExplainRedis(err)
}
