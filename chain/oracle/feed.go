// Package oracle reads Chainlink's feeds: their latest prices, and the candles
// that their past rounds make.
package oracle

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

// SequencerGrace is how long prices stay unusable after a rollup's sequencer
// returns, as Chainlink advises.
const SequencerGrace = time.Hour

// roundID is a Chainlink round's id: the phase counts the aggregators that the
// feed has had, and the index starts at 1 in each.
type roundID struct {
	phase uint16
	index uint64
}

func (id roundID) big() *big.Int {
	n := big.NewInt(int64(id.phase))
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(id.index))
}

// Round is what a feed returned for one round.
type Round struct {
	id        roundID
	Value     *big.Int // nil when the feed gave none
	startedAt int64
	UpdatedAt int64
	reverted  bool
}

// ReadRound reads the answer to latestRoundData or getRoundData.
func ReadRound(c *rpc.Call) Round {
	if !c.Gave(5) {
		return Round{reverted: c.Answered && !c.OK}
	}
	id, value := c.Word(0), c.Word(1)
	if value.Bit(255) == 1 { // an int256, and negative
		value.Sub(value, new(big.Int).Lsh(common.Big1, 256))
	}
	index := new(big.Int).And(id, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return Round{
		id: roundID{uint16(id.Rsh(id, 64).Uint64()), index}, Value: value, startedAt: c.Int64(2), UpdatedAt: c.Int64(3),
	}
}

// exists reports whether the round was ever answered. For one that was not, old
// aggregators revert and newer ones return zeros.
func (a Round) exists() bool { return a.Value != nil && a.UpdatedAt != 0 }

// Priced reports whether the round holds a price that was known by that time.
func (a Round) Priced(now int64) bool { return a.exists() && a.Value.Sign() > 0 && a.UpdatedAt <= now }

// Feed is an asset's price feed.
type Feed struct {
	Symbol   string
	Address  common.Address
	Decimals uint8
	MaxAge   time.Duration
}

// Dollars is the answer as a float, or 0 when it is no price.
func (f Feed) Dollars(a Round) float64 {
	if a.Value == nil || a.Value.Sign() <= 0 {
		return 0
	}
	value, _ := a.Value.Float64()
	return value / math.Pow10(int(f.Decimals))
}

// USD is the answer in the books' dollars, or zero when it is no price.
func (f Feed) USD(a Round) trade.Amount {
	if a.Value == nil || a.Value.Sign() <= 0 {
		return trade.USD.Zero()
	}
	return trade.Currency{Symbol: f.Symbol, Decimals: f.Decimals}.Units(a.Value).ValueDown(trade.USD.MustParse("1"))
}

// Stale says why the answer must not be traded on at that block time, or nothing.
func (f Feed) Stale(a Round, now int64) string {
	switch {
	case a.reverted:
		return fmt.Sprintf("the %s price feed reverts, as one does once it is retired. Set its successor in "+
			"chain.tokens; the owner lists that with zqagent vault token add %[1]s --feed ADDRESS. "+
			"Meanwhile zqagent vault sell needs no feed", f.Symbol)
	case !a.exists():
		return fmt.Sprintf("the %s price feed gives no answer", f.Symbol)
	case a.Value.Sign() <= 0:
		return fmt.Sprintf("the %s price feed answers %s, which is no price", f.Symbol, a.Value)
	case a.UpdatedAt > now:
		return fmt.Sprintf("the %s price feed is dated %s ahead of the chain", f.Symbol, rpc.Seconds(a.UpdatedAt-now))
	case rpc.Seconds(now-a.UpdatedAt) > f.MaxAge:
		return fmt.Sprintf("the %s price feed is %s old, over its limit of %s", f.Symbol,
			rpc.Seconds(now-a.UpdatedAt), f.MaxAge)
	}
	return ""
}

// UpSinceBefore reports whether the sequencer's feed says that it has been up since before a time.
func (a Round) UpSinceBefore(at int64) bool {
	return a.Value != nil && a.Value.Sign() == 0 && a.startedAt != 0 && a.startedAt < at
}

// SequencerTrouble says why the sequencer's feed forbids trading, or nothing.
// That feed has no heartbeat, so its age means nothing.
func SequencerTrouble(a Round, now int64, grace time.Duration) string {
	switch {
	case a.Value == nil || a.startedAt == 0:
		return "the sequencer's uptime feed gives no answer"
	case a.Value.Sign() != 0:
		return "the rollup's sequencer is down"
	case rpc.Seconds(now-a.startedAt) <= grace:
		return fmt.Sprintf("the rollup's sequencer came back %s ago, and prices count only after %s",
			rpc.Seconds(max(0, now-a.startedAt)), grace)
	}
	return ""
}
