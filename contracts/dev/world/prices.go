package world

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"zqagent/contracts/dev"
	"zqagent/market"
)

const (
	feedDecimals = 8
	// poolDepthUSD is on each side of a pool. A stake moves it by millionths.
	poolDepthUSD = 1e9
	// Outside these a feed loses its precision or a pool overflows.
	priceMinUSD, priceMaxUSD = 1e-4, 1e9
)

// Pool names a pool by its factory and tokens.
type Pool struct {
	Factory common.Address
	Fee     int64 // V3's tier; zero for V2
	A, B    Token
}

// Prices are dollar prices by symbol.
type Prices map[string]float64

// CheckPrice refuses a dollar price that feeds and pools cannot carry.
func CheckPrice(usd float64) error {
	if !(usd >= priceMinUSD && usd <= priceMaxUSD) {
		return fmt.Errorf("the price %v is outside the range of the development chain, $0.0001 to $1,000,000,000", usd)
	}
	return nil
}

// SetPools moves every pool whose two tokens have a price, and makes it first
// if it does not exist.
func (b *Batch) SetPools(prices Prices) {
	for _, call := range b.poolCalls(prices) {
		b.Call(call.Target, call.CallData)
	}
}

// SetFeed adds a round. The price may be zero or negative; a time of zero
// stands for the block's.
func (b *Batch) SetFeed(address common.Address, usd float64, updatedAt int64) {
	if math.IsNaN(usd) || math.Abs(usd) > priceMaxUSD {
		b.fail(CheckPrice(usd))
		return
	}
	b.Call(address, feed().PackPush([]*big.Int{answer(usd)}, []uint64{uint64(updatedAt)}))
}

// SetSequencer changes the sequencer's status as of a time.
func (b *Batch) SetSequencer(down bool, since int64) {
	status := new(big.Int)
	if down {
		status.SetInt64(1)
	}
	b.Call(b.world.Info.SequencerFeed, feed().PackPush([]*big.Int{status}, []uint64{uint64(since)}))
}

// History puts consecutive candles, the first opening at start, in a token's feed.
func (b *Batch) History(token Token, start int64, candles []market.Candle) {
	// A reader can trust the first candle only if a round is as old as its start.
	b.SetFeed(token.Feed, candles[0].Open, start)
	const candlesPerTx = 128
	for i := 0; i < len(candles); i += candlesPerTx {
		part := candles[i:min(i+candlesPerTx, len(candles))]
		b.Call(token.Feed, b.rounds(start+int64(i)*b.world.seconds(), part))
	}
}

// Play plays, in one transaction, the candles that open at a time: feeds get
// their rounds and pools go to the close. It returns the closes.
func (b *Batch) Play(opens int64, candles map[string]market.Candle) Prices {
	closes := make(Prices)
	var calls []dev.MulticallCall
	for _, token := range b.world.Info.Tokens {
		candle := candles[token.Symbol]
		closes[token.Symbol] = candle.Close
		calls = append(calls, dev.MulticallCall{Target: token.Feed, CallData: b.rounds(opens, []market.Candle{candle})})
	}
	b.Call(Multicall3, multicall().PackAggregate3(append(calls, b.poolCalls(closes)...)))
	return closes
}

// rounds spreads each candle's prices over its period, in the likelier order.
func (b *Batch) rounds(opens int64, candles []market.Candle) []byte {
	var answers []*big.Int
	var times []uint64
	push := func(usd float64, offset int64) {
		answers, times = append(answers, answer(usd)), append(times, uint64(opens+offset))
	}
	period := b.world.seconds()
	for _, c := range candles {
		if c.High != c.Low {
			first, second := c.Low, c.High
			if c.Close < c.Open {
				first, second = second, first
			}
			push(c.Open, 1)
			push(first, period/3)
			push(second, 2*period/3)
		}
		push(c.Close, period-1)
		opens += period
	}
	return feed().PackPush(answers, times)
}

func (b *Batch) poolCalls(prices Prices) (calls []dev.MulticallCall) {
	for _, usd := range prices {
		if err := CheckPrice(usd); err != nil {
			b.fail(err)
			return nil
		}
	}
	for _, p := range b.world.Pools {
		priceA, priceB := prices[p.A.Symbol], prices[p.B.Symbol]
		if priceA == 0 || priceB == 0 {
			continue
		}
		side := cmp.Or(b.world.PoolSideUSD, poolDepthUSD)
		unitsA, unitsB := p.A.Units(side/priceA), p.B.Units(side/priceB)
		call := dev.MulticallCall{Target: b.world.mover}
		if p.Fee == 0 {
			call.CallData = mover().PackSetV2(p.Factory, p.A.Address, unitsA, p.B.Address, unitsB)
		} else {
			call.CallData = mover().PackSetV3(p.Factory, big.NewInt(p.Fee), p.A.Address, unitsA, p.B.Address, unitsB)
		}
		calls = append(calls, call)
	}
	return calls
}

func (w *World) seconds() int64 { return int64(w.Info.Timeframe / time.Second) }

func answer(usd float64) *big.Int {
	return decimal.NewFromFloat(usd).Shift(feedDecimals).Round(0).BigInt()
}

// Flat returns a candle that stays at one price.
func Flat(usd float64) market.Candle {
	return market.Candle{Open: usd, High: usd, Low: usd, Close: usd}
}

// Walk returns an endless synthetic market for a token: a random walk about
// as wild as ether, from $2,000 for WETH or $40,000 for WBTC. USDC stays at 1.
func Walk(symbol string, timeframe time.Duration, seed uint64) func() market.Candle {
	if symbol == USDC {
		return func() market.Candle { return Flat(1) }
	}
	const (
		hourlySpread = 0.007
		// A pull toward the start, too slow to trade on, keeps years of steps in range.
		pullHours = 2 * 365 * 24
		moves     = 4
	)
	origin := map[string]float64{WETH: 2_000, WBTC: 40_000}[symbol]
	random := rand.New(rand.NewPCG(seed, uint64(origin)))
	hours := timeframe.Hours() / moves
	price, drift := origin, 0.0
	return func() market.Candle {
		c := Flat(price)
		for range moves {
			drift += hourlySpread*math.Sqrt(hours)*random.NormFloat64() - drift*hours/pullHours
			price = math.Round(origin*math.Exp(drift)*100) / 100
			c.High, c.Low, c.Close = max(c.High, price), min(c.Low, price), price
		}
		return c
	}
}
