// Package testchain gives a test its own anvil, with Uniswap's own V2 and V3
// bytecode, deep pools between USDC, WETH and WBTC, feeds with history and,
// unless told otherwise, a funded vault with a session. Whatever goes wrong
// fails the test. anvil suggests a tip of a gwei, so a swap costs about $0.60.
package testchain

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/stretchr/testify/require"

	"zqagent/contracts"
	"zqagent/contracts/dev"
	"zqagent/contracts/dev/world"
	"zqagent/market"
)

// Options describe a chain. The zero value is our vault, on V2, with base USDC.
type Options struct {
	Base      string        // "USDC" or "WETH"
	Route     uint8         // contracts.RouteV2 and so on
	Timeframe time.Duration // an hour by default
	ChainID   int64         // 1337 by default

	// PoolSideUSD is on each side of a pool; a billion by default.
	PoolSideUSD float64

	NoVault   bool // no deployment at all
	First     bool // the first version of our vault
	Plain     bool // a vault with the published interface only
	Native    bool // the vault holds ether in place of WETH
	Sequencer bool // there is a sequencer feed, up since long ago

	// Session lasts a year and is generous, unless set.
	Session world.Session
	// History is a token's closed candles, in dollars. Without them it has a
	// seeded walk that ends at $2,000 for WETH and $40,000 for WBTC.
	History map[string][]market.Candle
}

// Chain is a running anvil. Its levers are for the test's goroutine. Each mines
// one block, and leaves waiting transactions waiting.
type Chain struct {
	world.Info
	Uniswap Uniswap
	URL     string
	Client  *ethclient.Client

	t        testing.TB
	world    *world.World
	prices   world.Prices
	autoMine bool
	// artifacts are those of Uniswap's that were deployed.
	artifacts []string
}

// Start starts a chain, and stops it when the test ends. Its head is just past
// the first close of a candle after the present, and each block adds a second.
func Start(t testing.TB, opts Options) *Chain {
	t.Helper()
	w, err := world.New(cmp.Or(opts.Base, world.USDC), cmp.Or(opts.Timeframe, time.Hour))
	require.NoError(t, err)
	w.PoolSideUSD = opts.PoolSideUSD
	c := &Chain{t: t, world: w, prices: make(world.Prices)}
	chainID := cmp.Or(opts.ChainID, 1337)
	c.startAnvil(chainID)
	accounts, err := w.Accounts()
	require.NoError(t, err)
	c.setAccounts(accounts)

	b := w.Begin(world.Chain{ID: chainID, Client: c.Client, Seal: c.seal})
	c.deployUniswap(b)
	closes := (time.Now().Unix()/c.period() + 1) * c.period()
	c.writeHistory(b, opts.History, closes)
	if opts.Sequencer {
		w.Info.SequencerFeed = b.NewFeed()
		b.SetSequencer(false, 1)
	}
	require.NoError(t, b.Seal(closes+1))

	if !opts.NoVault {
		opts.Session.ExpiresAt = cmp.Or(opts.Session.ExpiresAt, closes+365*24*60*60)
		require.NoError(t, w.Deploy(world.Deployment{
			Route: c.Uniswap.Route(opts.Route), Session: opts.Session, Plain: opts.Plain, Native: opts.Native,
			First: opts.First,
		}))
	}
	c.Info = w.Info
	return c
}

func (c *Chain) setAccounts(accounts types.GenesisAlloc) {
	for address, account := range accounts {
		c.Call(nil, "anvil_setBalance", address, (*hexutil.Big)(account.Balance))
		if account.Code != nil {
			c.Call(nil, "anvil_setCode", address, hexutil.Bytes(account.Code))
		}
	}
}

func (c *Chain) writeHistory(b *world.Batch, given map[string][]market.Candle, closes int64) {
	count := market.WarmupCandles
	for _, candles := range given {
		count = max(count, len(candles))
	}
	for _, token := range c.world.Info.Tokens {
		candles := given[token.Symbol]
		if len(candles) == 0 {
			candles = c.walk(token.Symbol, count)
		}
		b.History(token, closes-int64(len(candles))*c.period(), candles)
		c.prices[token.Symbol] = candles[len(candles)-1].Close
	}
	b.SetPools(c.prices)
}

// walk plays a walk backwards, so that it ends at its round starting price.
func (c *Chain) walk(symbol string, count int) []market.Candle {
	next, candles := world.Walk(symbol, c.world.Info.Timeframe, 1), make([]market.Candle, count)
	for i := count - 1; i >= 0; i-- {
		candles[i] = next()
		candles[i].Open, candles[i].Close = candles[i].Close, candles[i].Open
	}
	return candles
}

func (c *Chain) period() int64 { return int64(c.world.Info.Timeframe / time.Second) }

// Do mines a block of anything that a world.Batch can hold: a grant, a
// revocation, a transfer, a sequencer outage, any call.
func (c *Chain) Do(fill func(*world.Batch)) {
	c.t.Helper()
	b := c.world.Batch()
	fill(b)
	require.NoError(c.t, b.Seal(0))
}

// Price returns the dollar price last given to SetPrice or Advance.
func (c *Chain) Price(symbol string) float64 { return c.prices[symbol] }

// SetPrice moves a token's feed and pools to a dollar price.
func (c *Chain) SetPrice(symbol string, usd float64) {
	c.t.Helper()
	c.prices[c.known(symbol).Symbol] = usd
	c.Do(func(b *world.Batch) {
		b.SetFeed(c.Token(symbol).Feed, usd, 0)
		b.SetPools(c.prices)
	})
}

// MovePool moves a token's pools alone, until the next lever that sets a price.
func (c *Chain) MovePool(symbol string, usd float64) {
	c.t.Helper()
	prices := maps.Clone(c.prices)
	prices[c.known(symbol).Symbol] = usd
	c.Do(func(b *world.Batch) { b.SetPools(prices) })
}

// SetFeed gives a token's feed alone a round. An updatedAt of zero stands for now.
func (c *Chain) SetFeed(symbol string, usd float64, updatedAt int64) {
	c.t.Helper()
	c.Do(func(b *world.Batch) { b.SetFeed(c.known(symbol).Feed, usd, updatedAt) })
}

// Advance closes the present candle at the given dollar prices, which may be
// nil. A token that is left out keeps its price, in a fresh round.
func (c *Chain) Advance(closes map[string]float64) {
	c.t.Helper()
	for symbol, usd := range closes {
		c.prices[c.known(symbol).Symbol] = usd
	}
	end := (c.Now()/c.period() + 1) * c.period()
	b := c.world.Batch()
	for _, token := range c.Tokens {
		b.SetFeed(token.Feed, c.prices[token.Symbol], end-1)
	}
	b.SetPools(c.prices)
	require.NoError(c.t, b.Seal(end+1))
}

// Wait lets chain time pass with no new round, so that feeds can go stale.
func (c *Chain) Wait(d time.Duration) {
	c.t.Helper()
	require.NoError(c.t, c.world.Batch().Seal(c.Now()+int64(d/time.Second)))
}

// Balance returns what an account holds of a token, ether apart.
func (c *Chain) Balance(symbol string, account common.Address) *big.Int {
	c.t.Helper()
	units, err := c.world.Balance(c.known(symbol), account)
	require.NoError(c.t, err)
	return units
}

// AddTaxToken makes a token that keeps 1% of each transfer, with a feed and a
// V2 pool against the base, and lists it if there is a deployment.
func (c *Chain) AddTaxToken(symbol string, usd float64) world.Token {
	c.t.Helper()
	var token world.Token
	c.Do(func(b *world.Batch) {
		token = b.NewToken(symbol, 18, dev.TaxTokenMetaData.Bin)
		c.Tokens, c.prices[symbol] = append(c.Tokens, token), usd
		c.world.Pools = append(c.world.Pools, world.Pool{Factory: c.Uniswap.V2Factory, A: c.Base, B: token})
		flat := slices.Repeat([]market.Candle{world.Flat(usd)}, market.WarmupCandles)
		b.History(token, (c.Now()/c.period()-market.WarmupCandles)*c.period(), flat)
		b.SetPools(c.prices)
	})
	if c.PermissionManager != (common.Address{}) {
		c.Do(func(b *world.Batch) { b.List(token, c.Uniswap.Route(contracts.RouteV2)) })
	}
	return token
}

func (c *Chain) known(symbol string) world.Token {
	c.t.Helper()
	token := c.Token(symbol)
	require.NotEmpty(c.t, token.Symbol, "the chain has no token %q", symbol)
	return token
}
