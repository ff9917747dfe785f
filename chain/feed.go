package chain

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/trade"
)

// sequencerGraceDefault is how long prices stay unusable after a rollup's sequencer
// returns, as Chainlink advises.
const sequencerGraceDefault = time.Hour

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

// answer is what a feed returned for one round.
type answer struct {
	id        roundID
	value     *big.Int // nil when the feed gave none
	startedAt int64
	updatedAt int64
}

var wordModulus = new(big.Int).Lsh(big.NewInt(1), 8*wordBytes)

func latestRoundCall(feed common.Address) *call { return newCall(feed, pack("latestRoundData")) }

func readAnswer(c *call) answer {
	if !c.gave(5) {
		return answer{}
	}
	id, value := c.word(0), c.word(1)
	if value.Bit(8*wordBytes-1) == 1 {
		value.Sub(value, wordModulus)
	}
	index := new(big.Int).And(id, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return answer{roundID{uint16(id.Rsh(id, 64).Uint64()), index}, value, c.small(2), c.small(3)}
}

// exists reports whether the round was ever answered. For one that was not, old
// aggregators revert and newer ones return zeros.
func (a answer) exists() bool { return a.value != nil && a.updatedAt != 0 }

// priced reports whether the round holds a price that was known by that time.
func (a answer) priced(now int64) bool { return a.exists() && a.value.Sign() > 0 && a.updatedAt <= now }

// feed is an asset's price feed.
type feed struct {
	symbol   string
	address  common.Address
	decimals uint8
	maxAge   time.Duration
}

// dollars is the answer as a float, or 0 when it is no price.
func (f feed) dollars(a answer) float64 {
	if a.value == nil || a.value.Sign() <= 0 {
		return 0
	}
	value, _ := a.value.Float64()
	return value / math.Pow10(int(f.decimals))
}

// usd is the answer in the books' dollars, or zero when it is no price.
func (f feed) usd(a answer) trade.Amount {
	if a.value == nil || a.value.Sign() <= 0 {
		return trade.USD.Zero()
	}
	return rescaleDown(a.value, f.decimals, trade.USD)
}

func pow10(n uint8) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func rescaleDown(n *big.Int, decimals uint8, to trade.Currency) trade.Amount {
	if decimals == to.Decimals {
		return to.Units(n)
	}
	scaled := new(big.Int).Mul(n, pow10(to.Decimals))
	return to.Units(scaled.Div(scaled, pow10(decimals)))
}

func seconds(n int64) time.Duration {
	return time.Duration(min(n, math.MaxInt64/int64(time.Second))) * time.Second
}

// stale says why the answer must not be traded on at that block time, or nothing.
func (f feed) stale(a answer, now int64) string {
	switch {
	case !a.exists():
		return fmt.Sprintf("the %s price feed gives no answer", f.symbol)
	case a.value.Sign() <= 0:
		return fmt.Sprintf("the %s price feed answers %s, which is no price", f.symbol, a.value)
	case a.updatedAt > now:
		return fmt.Sprintf("the %s price feed is dated %s ahead of the chain", f.symbol, seconds(a.updatedAt-now))
	case seconds(now-a.updatedAt) > f.maxAge:
		return fmt.Sprintf("the %s price feed is %s old, over its limit of %s", f.symbol, seconds(now-a.updatedAt), f.maxAge)
	}
	return ""
}

// sequencerTrouble says why the sequencer's feed forbids trading, or nothing.
// That feed has no heartbeat, so its age means nothing.
func sequencerTrouble(a answer, now int64, grace time.Duration) string {
	switch {
	case a.value == nil || a.startedAt == 0:
		return "the sequencer's uptime feed gives no answer"
	case a.value.Sign() != 0:
		return "the rollup's sequencer is down"
	case seconds(now-a.startedAt) <= grace:
		return fmt.Sprintf("the rollup's sequencer came back %s ago, and prices count only after %s",
			seconds(max(0, now-a.startedAt)), grace)
	}
	return ""
}
