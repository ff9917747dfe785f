package oracle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/market"
	"zqagent/trade"
)

// candlesMax bounds one answer: after a longer absence only the newest are given.
const candlesMax = 100_000

var errNoRound = errors.New("it gives no latest round")

// Feeds is a set of feeds, with the latest rounds that anyone has read of them.
// It is safe for concurrent use.
type Feeds struct {
	Reader    rpc.Reader
	Addresses []common.Address // may repeat, and a zero one is no feed

	newest atomic.Pointer[latestRounds]
}

// latestRounds is the latest round of every feed at one block time.
type latestRounds struct {
	time   int64
	byFeed map[common.Address]Round
}

// LatestCalls asks each feed once for its latest round.
func (f *Feeds) LatestCalls() (calls []*rpc.Call) {
	for i, address := range f.Addresses {
		if address != (common.Address{}) && slices.Index(f.Addresses, address) == i {
			calls = append(calls, rpc.NewCall(address, "latestRoundData"))
		}
	}
	return calls
}

// Keep reads and remembers what LatestCalls answered at a block time.
func (f *Feeds) Keep(time int64, calls []*rpc.Call) map[common.Address]Round {
	byFeed := make(map[common.Address]Round, len(calls))
	for _, c := range calls {
		byFeed[c.To] = ReadRound(c)
	}
	f.newest.Store(&latestRounds{time, byFeed})
	return byFeed
}

// after returns a feed's latest round at a block no older than end, and that
// block's time. The cycle has usually read it already.
func (f *Feeds) after(ctx context.Context, feed common.Address, end int64) (Round, int64, error) {
	if known := f.newest.Load(); known != nil && known.time >= end && known.byFeed[feed].exists() {
		return known.byFeed[feed], known.time, nil
	}
	var head rpc.Header
	ask := rpc.HeaderRequest(rpc.Latest, &head)
	ask.Check = func() *rpc.Fault {
		if int64(head.Time) < end {
			return rpc.Lagging("its newest block is %s older than the candle's close",
				rpc.Seconds(end-int64(head.Time)))
		}
		return nil
	}
	if err := f.Reader.Client.Do(ctx, ask); err != nil {
		return Round{}, 0, err
	}
	calls := f.LatestCalls()
	if err := f.Reader.Read(ctx, rpc.Pinned(head.Hash), nil, calls); err != nil {
		return Round{}, 0, err
	}
	return f.Keep(int64(head.Time), calls)[feed], int64(head.Time), nil
}

// Candles rebuilds candles from the rounds of price feeds. It is safe for concurrent use.
type Candles struct {
	feeds     *Feeds
	period    int64
	progress  func(symbol string, done, total int)
	histories map[common.Address]*feedHistory
}

// NewCandles returns a source of candles for some of the feeds. progress, which
// may be nil, hears how many candles of a feed's backfill are done.
func NewCandles(
	feeds *Feeds, priced []Feed, length time.Duration, progress func(symbol string, done, total int),
) *Candles {
	o := &Candles{
		feeds: feeds, period: int64(length / time.Second), progress: progress,
		histories: map[common.Address]*feedHistory{},
	}
	patient, passes := feeds.Reader, feeds.Reader.Client.Options().Passes
	patient.Passes = passes * min(passes, backfillPatience)
	for _, f := range priced {
		if o.histories[f.Address] == nil {
			o.histories[f.Address] = &feedHistory{feed: f, reader: patient, lock: make(chan struct{}, 1)}
		}
	}
	return o
}

// Pair is one feed's price in another's.
type Pair struct {
	Token, Base common.Address
	Trust       trade.Trust
	// Disputed is set while the pool contradicts the feeds.
	Disputed bool
	// BaseIsDollar takes the base as $1 while its feed gives nothing, so that a strategy can still sell.
	BaseIsDollar bool
	// FormerFeeds gives, for a feed, an older one with the same price and decimals.
	FormerFeeds map[common.Address]common.Address
}

// Between returns a pair's candles that open after `after` and close by the block time `until`.
// One that ends on a leap of a feed is held back until the pool or the next round judges that.
func (o *Candles) Between(ctx context.Context, pair Pair, after, until int64) ([]market.Candle, error) {
	if o.period <= 0 {
		return nil, rpc.SettingErrorf("trading.timeframe is under a second; use one such as 1m or 1h")
	}
	end := market.CandleOpen(until, o.period)
	start := max(market.CandleOpen(after, o.period)+o.period, end-candlesMax*o.period)
	if after == 0 {
		start = max(start, end-market.HistoryCandles*o.period)
	}
	if start >= end {
		return nil, nil
	}
	ctx = rpc.WithPriority(ctx, rpc.Background)
	var ticks [2][]tick
	closed := end
	for i, feed := range [...]common.Address{pair.Token, pair.Base} {
		all, err := o.ticks(ctx, o.histories[feed], start, end, pair.Trust)
		if former, has := pair.FormerFeeds[feed]; has && err == nil && len(all) > 0 && all[0].time > start {
			all, err = o.reachFurther(ctx, feed, former, start, all)
		}
		if isBase := i == 1; isBase && pair.BaseIsDollar && errors.Is(err, errNoRound) {
			all, err = []tick{{time: start, dollars: 1}}, nil
		}
		if err != nil {
			return nil, err
		}
		var leaptAt int64
		if ticks[i], leaptAt = withoutWild(all, pair.Trust); leaptAt != 0 && pair.Disputed {
			closed = min(closed, market.CandleOpen(leaptAt, o.period))
		}
	}
	atPeg(ticks[1], pair.Trust)
	return buildCandles(ticks[0], ticks[1], start, closed, o.period), nil
}

// reachFurther puts a former feed's prices before those of one that begins after start.
func (o *Candles) reachFurther(
	ctx context.Context, feed, former common.Address, start int64, ticks []tick,
) ([]tick, error) {
	h := &feedHistory{feed: o.histories[feed].feed, reader: o.histories[feed].reader}
	h.feed.Address = former
	latest := rpc.NewCall(former, "latestRoundData")
	if err := h.reader.Read(ctx, rpc.Latest, nil, []*rpc.Call{latest}); err != nil {
		return nil, err
	}
	if h.newest = ReadRound(latest); !h.newest.exists() {
		return ticks, nil // it has been retired
	}
	// The walk starts at the younger feed's first round, and not at the present.
	phase, edge := h.newest.id.phase, ticks[0].time
	last, err := h.lastBefore(ctx, phase, edge)
	if err == nil {
		h.oldest, h.complete = roundID{phase, last + 1}, edge
		err = h.reachBack(ctx, start, func(int64) {})
	}
	return append(h.ticks, ticks...), err
}

// ticks returns a feed's prices from a little before start to at least end.
func (o *Candles) ticks(ctx context.Context, h *feedHistory, start, end int64, trust trade.Trust) ([]tick, error) {
	select {
	case h.lock <- struct{}{}:
		defer func() { <-h.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// One candle more is kept, for a token that shares the feed and is a candle behind.
	horizon := min(start, end-(market.HistoryCandles+1)*o.period)
	if _, leaptAt := withoutWild(h.ticks[max(0, len(h.ticks)-2*calmRounds):], trust); leaptAt != 0 {
		h.complete = min(h.complete, end-1) // a later round may have undone the leap
	}
	if err := o.catchUp(ctx, h, end, horizon); err != nil {
		return nil, fmt.Errorf("reading the %s price feed: %w", h.feed.Symbol, err)
	}
	total, reported := int((end-start)/o.period), false
	err := h.reachBack(ctx, start, func(reached int64) {
		if o.progress != nil {
			reported = true
			o.progress(h.feed.Symbol, int(max(0, end-reached)/o.period), total)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading the %s price feed's history: %w", h.feed.Symbol, err)
	}
	if reported {
		o.progress(h.feed.Symbol, total, total)
	}
	h.forget(horizon)
	return h.ticks[max(0, h.inForce(start)-2*calmRounds):], nil
}

func (o *Candles) catchUp(ctx context.Context, h *feedHistory, end, horizon int64) error {
	if h.complete >= end {
		return nil
	}
	latest, now, err := o.feeds.after(ctx, h.feed.Address, end)
	if err != nil {
		return err
	}
	if !latest.exists() {
		return fmt.Errorf("%w; wait for it, or take candles from an exchange with market.source", errNoRound)
	}
	return h.advance(ctx, latest, now, horizon)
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
