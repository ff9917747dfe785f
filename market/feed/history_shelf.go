package feed

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"zqagent/internal/redisconn"
	"zqagent/market"
	"zqagent/trade"
)

const (
	// shelfLife is how long candles outlast their last update, so that those of
	// settings that are no longer used go away.
	shelfLife = 90 * 24 * time.Hour
	// shelfTimeout bounds the wait for a Redis that hangs.
	shelfTimeout = 3 * time.Second
)

// CandleCache keeps candles in Redis, as a list for each token, oldest first. They can
// always be fetched again, so they need no lease.
type CandleCache struct {
	Client redis.UniversalClient
	// Agent is the key of the agent's view, which is the hash tag of its other keys.
	Agent string
	// Market tells a token's candles from any others of the same source and symbols:
	// by the chain, the addresses and the exchange's pairs.
	Market   func(trade.Token) string
	ReadOnly bool
}

// key differs whenever the candles could, so that two series are never mixed.
func (s *History) key(token trade.Token) string {
	o := &s.opts
	sum := sha256.Sum256(fmt.Appendln(nil, o.Shelf.Market(token), o.Needed, filepath.Base(s.path(token)), filepath.Base(s.path(o.Base))))
	return fmt.Sprintf("{%s}:candles:%s/%s:%s:%s:%x", o.Shelf.Agent, token.Symbol, o.Base.Symbol, market.FormatTimeframe(o.Timeframe), o.Name, sum[:4])
}

// row is a stored candle: its time, open, high, low, close and volume.
type row [6]float64

func encode(c market.Candle) string {
	text, _ := json.Marshal(row{float64(c.Time), c.Open, c.High, c.Low, c.Close, c.Volume}) // a candle that is kept is finite
	return string(text)
}

func decode(text string) (market.Candle, error) {
	var r row
	err := json.Unmarshal([]byte(text), &r)
	c := market.Candle{Time: int64(r[0]), Open: r[1], High: r[2], Low: r[3], Close: r[4], Volume: r[5]}
	if err != nil || c.Check() != nil {
		return c, errors.New("one of them is no candle")
	}
	return c, nil
}

func (s *CandleCache) load(ctx context.Context, key string) ([]market.Candle, error) {
	ctx, cancel := context.WithTimeout(ctx, shelfTimeout)
	defer cancel()
	rows, err := s.Client.LRange(ctx, key, 0, -1).Result()
	if err != nil {
		return nil, redisconn.Explain(err)
	}
	candles := make([]market.Candle, 0, len(rows))
	for _, text := range rows {
		c, err := decode(text)
		if err != nil {
			return nil, err
		}
		if len(candles) == 0 || c.Time > candles[len(candles)-1].Time { // two copies may have added the same
			candles = append(candles, c)
		}
	}
	return candles, nil
}

// save adds what follows the list's last candle. It replaces the list when told to,
// and when that candle is none of these, as after Redis has come back empty.
func (s *CandleCache) save(ctx context.Context, key string, candles []market.Candle, replace bool) error {
	if s.ReadOnly {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, shelfTimeout)
	defer cancel()
	fresh := candles
	if !replace {
		text, err := s.Client.LIndex(ctx, key, -1).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return redisconn.Explain(err)
		}
		last, _ := decode(text) // what is no candle matches none
		replace = len(between(candles, last.Time-1, last.Time)) == 0
		if !replace {
			fresh = between(candles, last.Time, candles[len(candles)-1].Time)
		}
	}
	_, err := s.Client.TxPipelined(ctx, func(p redis.Pipeliner) error {
		if replace {
			p.Del(ctx, key)
		}
		for _, c := range fresh {
			p.RPush(ctx, key, encode(c))
		}
		p.LTrim(ctx, key, -int64(len(candles)), -1)
		p.Expire(ctx, key, shelfLife)
		return nil
	})
	return redisconn.Explain(err)
}
