// Package devnet runs a whole chain inside the process: go-ethereum's EVM, with
// USDC, WETH and WBTC, their pools and feeds, and a funded vault. Its market
// moves a candle at a time, when told to.
package devnet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"

	"zqagent/contracts"
	"zqagent/contracts/dev"
	"zqagent/contracts/dev/world"
	"zqagent/market"
)

// FreePort as Options.Port asks for any free port.
const FreePort = -1

const (
	year = int64(365 * 24 * 60 * 60)
	// expiryMax is the latest end that the permission manager takes.
	expiryMax = 1<<40 - 1
	week      = int64(7 * 24 * 60 * 60)
	// candlesPerBlock is how much history of every token fits in a block.
	candlesPerBlock = 256
	// sessionLimitUSD is far above any wallet that the pools can serve.
	sessionLimitUSD = 10_000_000_000
)

var errClosed = errors.New("the devnet is closed")

// Info says where everything is on a devnet, and holds its keys.
type Info = world.Info

// Token is one of a devnet's tokens.
type Token = world.Token

// Options describe a devnet. The zero value is a working one.
type Options struct {
	Base      string        // "USDC", the default, or "WETH"
	Timeframe time.Duration // an hour by default
	// Candles are dollar prices for "WETH" or "WBTC", taken as consecutive
	// whatever their times. A token without them gets a synthetic walk.
	Candles map[string][]market.Candle
	Seed    int64 // of the walks
	// Steps is how many steps the session must outlast. It outlasts the
	// candles anyway, and without any it lasts a century.
	Steps    int
	Port     int  // for JSON-RPC on loopback: 0 for none, or FreePort
	AutoMine bool // mine transactions as they arrive
	// OnDisk keeps the chain in a temporary folder, which Close removes. It is
	// for long runs: steps are slower, but in memory each keeps about 12 kB.
	OnDisk bool
	// History is how many closed candles the feeds start with; by default
	// market.WarmupCandles. With it, given candles keep their weekdays and hours.
	History int
	// Funds is how much of the base the vault has; by default 10,000 USDC or 5 WETH.
	Funds float64
}

// Devnet is a running chain. It is safe for concurrent use.
type Devnet struct {
	geth  *geth
	rpc   *rpc.Client
	url   string
	dir   string // empty when the chain is in memory
	world *world.World
	miner sync.WaitGroup

	mu        sync.Mutex // guards what follows, and the making of blocks
	script    *script
	opens     int64 // when the next candle does
	prices    world.Prices
	lastOwn   uint64 // the last block that the devnet filled itself
	closed    bool
	stopMiner func()
}

// Start starts a devnet whose feeds hold Options.History closed candles.
// Its clock is ahead of the wall's, and moves only with its blocks.
func Start(opts Options) (*Devnet, error) {
	opts.Base, opts.Timeframe = cmp.Or(opts.Base, world.USDC), cmp.Or(opts.Timeframe, time.Hour)
	if opts.Port < FreePort || opts.Port > 65535 {
		return nil, fmt.Errorf("the port is %d; it must be from 1 to 65535", opts.Port)
	}
	if opts.History < 0 || !(opts.Funds >= 0) || math.IsInf(opts.Funds, 0) {
		return nil, fmt.Errorf("the history is %d candles and the funds are %v; "+
			"neither may be negative or endless", opts.History, opts.Funds)
	}
	w, err := world.New(opts.Base, opts.Timeframe)
	if err != nil {
		return nil, err
	}
	d := &Devnet{world: w, stopMiner: func() {}}
	if d.script, err = newScript(opts); err != nil {
		return nil, err
	}
	accounts, err := w.Accounts()
	if err != nil {
		return nil, err
	}
	now := time.Now().Unix()
	if opts.OnDisk {
		if d.dir, err = os.MkdirTemp("", "zqagent-devnet-"); err != nil {
			return nil, err
		}
	}
	if d.geth, err = startGeth(accounts, now, opts.Port, d.dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(d.dir))
	}
	d.rpc = d.geth.stack.Attach()
	if opts.Port != 0 {
		d.url = d.geth.stack.HTTPEndpoint()
	}
	d.opens = firstOpen(now, opts)
	if err := d.populate(opts); err != nil {
		return nil, errors.Join(fmt.Errorf("set up the devnet: %w", err), d.Close())
	}
	if opts.AutoMine {
		d.autoMine()
	}
	return d, nil
}

// firstOpen is when the first candle of the history opens.
func firstOpen(now int64, opts Options) int64 {
	period := int64(opts.Timeframe / time.Second)
	if opts.History == 0 || week%period != 0 {
		return market.CandleOpen(now, period) + period
	}
	// A strategy may read the clock, and a run must not depend on the day it is made.
	monday, intoWeek := market.CandleOpen(now, week)+week, int64(0)
	for _, symbol := range slices.Sorted(maps.Keys(opts.Candles)) {
		first := market.CandleOpen(opts.Candles[symbol][0].Time, period)
		intoWeek = first - market.CandleOpen(first, week)
	}
	return monday + intoWeek
}

func (o Options) history() int { return cmp.Or(o.History, market.WarmupCandles) }

func (d *Devnet) populate(opts Options) error {
	w := d.world
	b := w.Begin(world.Chain{
		ID: params.AllDevChainProtocolChanges.ChainID.Int64(), Client: ethclient.NewClient(d.rpc), Seal: d.geth.seal,
	})
	router := b.Deploy(dev.RouterMetaData.Bin, nil)
	for _, token := range w.Info.Tokens {
		if token != w.Info.Base {
			w.Pools = append(w.Pools, world.Pool{Factory: router, A: w.Info.Base, B: token})
		}
	}
	for left := opts.history(); left > 0; left -= candlesPerBlock {
		d.writeHistory(b, min(left, candlesPerBlock))
		if err := b.Seal(d.opens + 1); err != nil {
			return err
		}
		b = w.Batch()
	}
	session := world.Session{ExpiresAt: d.expiry(opts.Steps)}
	if opts.Funds > 0 || opts.History > 0 {
		session.DailyLimitUSD, session.PerTxLimitUSD = sessionLimitUSD, sessionLimitUSD
	}
	err := w.Deploy(world.Deployment{
		Route: world.Route{Kind: contracts.RouteV2, Router: router}, Session: session, Funds: opts.Funds,
	})
	d.lastOwn = d.geth.head().Number.Uint64()
	return err
}

// writeHistory puts the next candles in the feeds, and the pools at their close.
func (d *Devnet) writeHistory(b *world.Batch, count int) {
	history := make(map[string][]market.Candle)
	d.prices = make(world.Prices)
	for range count {
		for symbol, candle := range d.script.deal() {
			history[symbol], d.prices[symbol] = append(history[symbol], candle), candle.Close
		}
	}
	for _, token := range d.world.Info.Tokens {
		b.History(token, d.opens, history[token.Symbol])
	}
	b.SetPools(d.prices)
	d.opens += int64(count) * d.period()
}

// expiry leaves a year to spare, since an agent opens nothing near its session's end.
func (d *Devnet) expiry(steps int) int64 {
	span := min(int64(max(steps, d.script.left, 0)), expiryMax) * d.period()
	if d.script.left < 0 {
		span = max(span, 100*year)
	}
	return min(d.opens+span+year, expiryMax)
}

func (d *Devnet) period() int64 { return int64(d.world.Info.Timeframe / time.Second) }

func (d *Devnet) autoMine() {
	arrivals, due := make(chan core.NewTxsEvent), make(chan struct{}, 1)
	subscription := d.geth.eth.TxPool().SubscribeTransactions(arrivals, true)
	d.stopMiner = subscription.Unsubscribe
	// Mining waits for the pool, and the pool for its subscribers: hence two goroutines.
	d.miner.Go(func() {
		defer close(due)
		for {
			select {
			case <-subscription.Err(): //nolint:errcheck // It only ever closes.
				return
			case <-arrivals:
			}
			select {
			case due <- struct{}{}:
			default:
			}
		}
	})
	d.miner.Go(func() {
		for range due {
			// Step mines the same transactions, and reports a failure that lasts.
			_ = d.locked(func() error { return d.geth.mine(false) })
		}
	})
}

// RPC returns the in-process client. Close closes it.
func (d *Devnet) RPC() *rpc.Client { return d.rpc }

// URL returns the HTTP address, or "" if no port was asked for.
func (d *Devnet) URL() string { return d.url }

// Info returns the addresses and keys.
func (d *Devnet) Info() Info { return d.world.Info }

// Price returns a token's last close in dollars, or 0 for an unknown symbol.
func (d *Devnet) Price(symbol string) float64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.prices[symbol]
}

// Step mines any waiting transactions, then plays one candle in one block,
// dated just past its close. It returns false, having played nothing, once the
// candles have run out.
func (d *Devnet) Step() (more bool, err error) {
	err = d.act(func(b *world.Batch) error {
		if d.script.left == 0 {
			return nil
		}
		d.prices = b.Play(d.opens, d.script.deal())
		d.opens += d.period()
		more = true
		return b.Seal(d.opens + 1)
	})
	return more && err == nil, err
}

// Mine makes a block a second after the head, with whatever transactions wait.
// Their receipts can be read when it returns.
func (d *Devnet) Mine() error {
	return d.locked(func() error { return d.geth.mine(true) })
}

// Close stops the chain and discards it. Closing twice does no harm.
func (d *Devnet) Close() error {
	if d.locked(func() error { d.closed = true; return nil }) != nil {
		return nil //nolint:nilerr // It was closed already.
	}
	d.stopMiner()
	d.miner.Wait()
	d.rpc.Close()
	return errors.Join(d.geth.stack.Close(), os.RemoveAll(d.dir))
}

func (d *Devnet) locked(do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errClosed
	}
	return do()
}

// act mines what waits, which was signed against the present state, and then
// lets the devnet fill a block of its own.
func (d *Devnet) act(do func(*world.Batch) error) error {
	return d.locked(func() error {
		if err := d.geth.mine(false); err != nil {
			return err
		}
		defer func() { d.lastOwn = d.geth.head().Number.Uint64() }()
		return do(d.world.Batch())
	})
}
