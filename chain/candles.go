package chain

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/oracle"
	"zqagent/internal/lists"
	"zqagent/market"
	"zqagent/trade"
)

// OracleCandles rebuilds candles from the rounds of the price feeds. It is safe
// for concurrent use.
type OracleCandles struct {
	venue  *Venue
	source *oracle.Candles
	// Trust, if set before the first use, keeps wild rounds and a lost peg out of the candles.
	Trust trade.Trust
	// FormerFeeds, likewise, supply the rounds from before a feed's first.
	FormerFeeds map[common.Address]common.Address
}

// Candles returns a source of candles of that length. progress, which may be nil,
// hears how many candles of a feed's backfill are done.
func (v *Venue) Candles(timeframe time.Duration, progress func(symbol string, done, total int)) *OracleCandles {
	feeds := lists.Map(v.assets(), func(a *asset) oracle.Feed { return a.feed })
	return &OracleCandles{venue: v, source: oracle.NewCandles(&v.feeds, feeds, timeframe, progress)}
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
	pair := oracle.Pair{
		Token: a.feed.Address, Base: o.venue.base.feed.Address, Trust: o.Trust, FormerFeeds: o.FormerFeeds,
		BaseIsDollar: o.venue.baseIsDollar,
	}
	if prices := o.venue.lastPrices.Load(); prices != nil {
		seen, _ := lists.Find(*prices, func(t trade.TokenState) bool { return t.Token.Address == token.Address })
		pair.Disputed = o.Trust.Disputes(&seen)
	}
	return o.source.Between(ctx, pair, after, until)
}
