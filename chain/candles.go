package chain

import (
	"context"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/market"
	"zqagent/trade"
)

// candlesMax bounds one answer: after a longer absence only the newest are given.
const candlesMax = 100_000

// OracleCandles rebuilds candles from the rounds of the price feeds. It is safe
// for concurrent use.
type OracleCandles struct {
	venue     *Venue
	period    int64
	progress  func(symbol string, done, total int)
	histories map[common.Address]*feedHistory
}

// feedTops is the latest round of every feed at one block time.
type feedTops struct {
	time    int64
	answers map[common.Address]answer
}

// Candles returns a source of candles of that length. progress, which may be nil,
// hears how many candles of a feed's backfill are done.
func (v *Venue) Candles(timeframe time.Duration, progress func(symbol string, done, total int)) *OracleCandles {
	o := &OracleCandles{venue: v, period: int64(timeframe / time.Second), progress: progress, histories: map[common.Address]*feedHistory{}}
	patient := v.reader
	patient.passes *= min(patient.passes, backfillPatience)
	for _, a := range v.assets() {
		if o.histories[a.feed.address] == nil {
			o.histories[a.feed.address] = &feedHistory{feed: a.feed, reader: patient, turn: make(chan struct{}, 1)}
		}
	}
	return o
}

// Candles returns the token's candles, priced in the base, that open after
// `after` and close by the block time `until`: oldest first, with none missing
// between. A period without a round is flat. With after 0 it returns the last
// market.HistoryCandles, or fewer if a feed is younger. It returns ErrNodeBehind
// rather than finish a candle from a node whose head is before its close.
func (o *OracleCandles) Candles(ctx context.Context, token trade.Token, after, until int64) ([]market.Candle, error) {
	a, err := o.venue.asset(token)
	if err != nil {
		return nil, err
	}
	if o.period <= 0 {
		return nil, settingf("trading.timeframe is under a second; use one such as 1m or 1h")
	}
	end := until - until%o.period
	start := max(after-after%o.period+o.period, end-candlesMax*o.period)
	if after == 0 {
		start = max(start, end-market.HistoryCandles*o.period)
	}
	if start >= end {
		return nil, nil
	}
	tokenTicks, err := o.ticks(ctx, o.histories[a.feed.address], start, end)
	if err != nil {
		return nil, err
	}
	baseTicks, err := o.ticks(ctx, o.histories[o.venue.base.feed.address], start, end)
	if err != nil {
		return nil, err
	}
	return buildCandles(tokenTicks, baseTicks, start, end, o.period), nil
}

// ticks returns a feed's prices from the one in force at start to at least end.
func (o *OracleCandles) ticks(ctx context.Context, h *feedHistory, start, end int64) ([]tick, error) {
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// One candle more is kept, for a token that shares the feed and is a candle behind.
	horizon := min(start, end-(market.HistoryCandles+1)*o.period)
	if err := o.catchUp(ctx, h, end, horizon); err != nil {
		return nil, fmt.Errorf("reading the %s price feed: %w", h.feed.symbol, err)
	}
	total, reported := int((end-start)/o.period), false
	err := h.reachBack(ctx, start, func(reached int64) {
		if reported = o.progress != nil; reported {
			o.progress(h.feed.symbol, int(max(0, end-reached)/o.period), total)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading the %s price feed's history: %w", h.feed.symbol, err)
	}
	if reported {
		o.progress(h.feed.symbol, total, total)
	}
	h.forget(horizon)
	return h.ticks[h.inForce(start):], nil
}

func (o *OracleCandles) catchUp(ctx context.Context, h *feedHistory, end, horizon int64) error {
	if h.complete >= end {
		return nil
	}
	tops, err := o.topsAfter(ctx, h.feed.address, end)
	if err != nil {
		return err
	}
	top := tops.answers[h.feed.address]
	if !top.exists() {
		return fmt.Errorf("%s gives no latest round; wait for it, or take candles from an exchange with market.source", h.feed.address)
	}
	return h.advance(ctx, top, tops.time, horizon)
}

// topsAfter returns the feeds' latest rounds at a block no older than end. The
// cycle's own look has usually read them already.
func (o *OracleCandles) topsAfter(ctx context.Context, wanted common.Address, end int64) (*feedTops, error) {
	v := o.venue
	if tops := v.tops.Load(); tops != nil && tops.time >= end && tops.answers[wanted].exists() {
		return tops, nil
	}
	var head header
	ask := headerRequest(latest, &head)
	ask.check = func() *fault {
		if int64(head.Time) < end {
			return lagging("its newest block is %s older than the candle's close", seconds(end-int64(head.Time)))
		}
		return nil
	}
	if err := v.client.do(ctx, ask); err != nil {
		return nil, err
	}
	feeds := v.feedCalls()
	if err := v.reader.read(ctx, pinned(head.Hash), nil, feeds); err != nil {
		return nil, err
	}
	return v.keepTops(int64(head.Time), feeds), nil
}

// buildCandles prices the token in the base. Rounds of both feeds in one block
// are applied together, or the ratio between them would show as a spike.
func buildCandles(token, base []tick, start, end, period int64) []market.Candle {
	var tokenUSD, baseUSD float64
	step := func(before int64) (moved bool) {
		at := before
		if len(token) > 0 {
			at = min(at, token[0].time)
		}
		if len(base) > 0 {
			at = min(at, base[0].time)
		}
		if at == before {
			return false
		}
		if len(token) > 0 && token[0].time == at {
			tokenUSD, token = token[0].dollars, token[1:]
		}
		if len(base) > 0 && base[0].time == at {
			baseUSD, base = base[0].dollars, base[1:]
		}
		return true
	}
	var candles []market.Candle
	for open := start; open < end; open += period {
		for moved := true; moved; {
			moved = step(open)
		}
		step(open + 1) // a round at the very start is the opening price
		if tokenUSD == 0 || baseUSD == 0 {
			continue // a feed is younger than this candle
		}
		price := tokenUSD / baseUSD
		c := market.Candle{Time: open, Open: price, High: price, Low: price, Close: price}
		for step(open + period) {
			c.Close = tokenUSD / baseUSD
			c.High, c.Low = max(c.High, c.Close), min(c.Low, c.Close)
		}
		candles = append(candles, c)
	}
	return candles
}
