// Package lookalike gives a test a stand-in for one of the preset networks: a
// local chain with its id, block time and fee fields, with Uniswap's own bytecode,
// tokens and proxied feeds at the preset's addresses, behind a free node.
//
// Its clock runs fast. Blocks come as requests do, up to ten a second and one for
// each transaction, and each is the network's block time after the last.
package lookalike

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zqagent/chain/rpc"
	"zqagent/configs"
	"zqagent/contracts/dev"
	"zqagent/internal/lists"
)

const (
	shortestBlockGap = 100 * time.Millisecond
	catchUpBlocksMax = 100
)

// Options describe a look-alike.
type Options struct {
	Network string // a preset's name
	// Glamsterdam turns that fork on.
	Glamsterdam bool
	// Node is how the node in front behaves.
	Node Limits
	// Tokens and Pools are added to the network's. A token or a pool that it has is replaced.
	Tokens []Token
	Pools  []Pool
	// TipWei replaces the tip that the node suggests.
	TipWei int64
}

// Network is a running look-alike. Its levers are for the test's goroutine.
type Network struct {
	*Node
	Preset configs.Network
	// Client goes past the free node, to the chain itself.
	Client *ethclient.Client
	// The owner has 10 ETH and 10,000 USDC, and the agent nothing.
	Owner, Agent       common.Address
	OwnerKey, AgentKey *ecdsa.PrivateKey

	t        testing.TB
	traits   traits
	symbols  []string
	tokens   map[string]*token
	operator *ecdsa.PrivateKey
	engine   engine

	// played is set once the test makes every block itself.
	played atomic.Bool

	mu             sync.Mutex
	clock, minedAt time.Time
}

type token struct {
	Token
	address, feed common.Address
	maxAge        time.Duration
}

// Start starts a look-alike, and stops it when the test ends.
func Start(t testing.TB, opts Options) *Network {
	t.Helper()
	cfg := configs.Default()
	cfg.NetworkName = opts.Network
	preset, err := cfg.NamedNetwork()
	require.NoError(t, err)
	n := &Network{Preset: preset, t: t, traits: networks[opts.Network], tokens: map[string]*token{}, clock: time.Now()}
	n.traits.pools, n.traits.tip = slices.Concat(opts.Pools, n.traits.pools), cmp.Or(opts.TipWei, n.traits.tip)
	for _, key := range []**ecdsa.PrivateKey{&n.operator, &n.OwnerKey, &n.AgentKey} {
		*key, err = crypto.GenerateKey()
		require.NoError(t, err)
	}
	n.Owner, n.Agent = crypto.PubkeyToAddress(n.OwnerKey.PublicKey), crypto.PubkeyToAddress(n.AgentKey.PublicKey)
	n.describeTokens(opts.Tokens)

	start := n.startAnvil
	if opts.Glamsterdam {
		start = n.startGeth
	}
	n.engine = start(n.genesis(n.clock), n.clock)
	n.Client, err = ethclient.Dial(n.engine.url)
	require.NoError(t, err)
	t.Cleanup(n.Client.Close)
	n.mine(0)
	n.Node = newNode(t, n.engine.url, opts.Node)
	n.chain = n
	n.serve()
	return n
}

func (n *Network) describeTokens(added []Token) {
	for _, listed := range n.Preset.Tokens {
		described, known := lists.Find(slices.Concat(added, usualTokens), func(t Token) bool {
			return t.Symbol == listed.Symbol
		})
		if !known {
			described = Token{Symbol: listed.Symbol, Decimals: 18, USD: 12}
		}
		n.symbols, n.tokens[listed.Symbol] = append(n.symbols, listed.Symbol),
			&token{described, listed.Address, listed.Feed, listed.FeedMaxAge}
	}
	for _, t := range added {
		if n.tokens[t.Symbol] == nil {
			n.symbols, n.tokens[t.Symbol] = append(n.symbols, t.Symbol),
				&token{t, madeUp(t.Symbol), madeUp(t.Symbol + " feed"), day}
		}
	}
}

// Address returns a token's address.
func (n *Network) Address(symbol string) common.Address { return n.tokens[symbol].address }

// Feed returns the address of a token's feed.
func (n *Network) Feed(symbol string) common.Address { return n.tokens[symbol].feed }

// Price returns the dollar price of a token's pools.
func (n *Network) Price(symbol string) float64 { return n.tokens[symbol].USD }

// mine makes a block that is later than usual by skip. It is never behind the wall clock.
func (n *Network) mine(skip time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.minedAt, n.clock = time.Now(), n.clock.Add(n.Preset.BlockTime+skip)
	if n.clock.Before(n.minedAt) {
		n.clock = n.minedAt
	}
	if err := n.engine.mine(n.clock); n.t.Context().Err() == nil {
		assert.NoError(n.t, err)
	}
}

// keepTime makes the blocks that are due: never fewer than the real network would
// have, up to more than a free node keeps the state of.
func (n *Network) keepTime() {
	if n.played.Load() {
		return
	}
	n.mu.Lock()
	idle := time.Since(n.minedAt)
	if idle >= shortestBlockGap {
		n.minedAt = time.Now()
	}
	n.mu.Unlock()
	if idle >= shortestBlockGap {
		n.Mine(min(max(1, int(idle/n.Preset.BlockTime)), catchUpBlocksMax))
	}
}

// Wait lets chain time pass, in one block. The feeds keep updating.
func (n *Network) Wait(d time.Duration) { n.mine(d) }

// Mine makes so many blocks.
func (n *Network) Mine(blocks int) {
	for range blocks {
		n.mine(0)
	}
}

// SetPrice moves a token's feed and pools to a dollar price, in one block.
func (n *Network) SetPrice(symbol string, usd float64) {
	n.t.Helper()
	n.transact(append(n.poolCalls(symbol, usd), n.feedCall(symbol, usd)))
}

func (n *Network) feedCall(symbol string, usd float64) dev.MulticallCall {
	return dev.MulticallCall{Target: aggregatorOf(n.Feed(symbol)), CallData: NewSteadyFeed().PackSet(answer(usd))}
}

// MoveFeed publishes a round, and leaves the token's pools.
func (n *Network) MoveFeed(symbol string, usd float64) {
	n.t.Helper()
	round := NewSteadyFeed().PackSet(answer(usd))
	n.transact([]dev.MulticallCall{{Target: aggregatorOf(n.Feed(symbol)), CallData: round}})
}

// MovePools moves a token's pools, and leaves its feed.
func (n *Network) MovePools(symbol string, usd float64) {
	n.t.Helper()
	n.transact(n.poolCalls(symbol, usd))
}

func (n *Network) poolCalls(symbol string, usd float64) (calls []dev.MulticallCall) {
	n.tokens[symbol].USD = usd
	for _, pool := range n.traits.pools {
		if pool.A == symbol || pool.B == symbol {
			calls = append(calls, dev.MulticallCall{Target: mover, CallData: n.poolCall(pool)})
		}
	}
	return calls
}

// Mint makes units of a token out of nothing.
func (n *Network) Mint(symbol string, to common.Address, units *big.Int) {
	n.t.Helper()
	n.transact([]dev.MulticallCall{{Target: n.Address(symbol), CallData: dev.NewToken().PackMint(to, units)}})
}

func (n *Network) transact(calls []dev.MulticallCall) {
	n.t.Helper()
	n.Send(n.operator, rpc.Multicall, dev.NewMulticall().PackAggregate3(calls))
}

// Send mines a call by any key that has ether, and requires that it succeeds.
func (n *Network) Send(key *ecdsa.PrivateKey, to common.Address, data []byte) *types.Receipt {
	n.t.Helper()
	ctx := n.t.Context()
	nonce, err := n.Client.NonceAt(ctx, crypto.PubkeyToAddress(key.PublicKey), nil)
	require.NoError(n.t, err)
	signer := types.LatestSignerForChainID(new(big.Int).SetUint64(n.Preset.ChainID))
	tx := types.MustSignNewTx(key, signer, &types.DynamicFeeTx{
		Nonce: nonce, To: &to, Data: data, Gas: 10_000_000, GasFeeCap: big.NewInt(params.GWei),
		GasTipCap: big.NewInt(1),
	})
	require.NoError(n.t, n.Client.SendTransaction(ctx, tx))
	var receipt *types.Receipt
	require.Eventually(n.t, func() bool {
		n.mine(0)
		receipt, err = n.Client.TransactionReceipt(ctx, tx.Hash())
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	require.Equal(n.t, types.ReceiptStatusSuccessful, receipt.Status)
	return receipt
}

// Balance returns what an account holds of a token, in its smallest unit.
func (n *Network) Balance(symbol string, account common.Address) *big.Int {
	n.t.Helper()
	out, err := n.Client.CallContract(context.Background(),
		ethereum.CallMsg{To: new(n.Address(symbol)), Data: rpc.Pack("balanceOf", account)}, nil)
	require.NoError(n.t, err)
	return new(big.Int).SetBytes(out)
}
