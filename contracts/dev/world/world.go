// Package world puts a small market and a vault on a development chain: three
// tokens with their feeds and pools, a deployment, and keys. The devnet and the
// tests' anvil share it.
package world

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"math/big"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm/runtime"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/shopspring/decimal"

	"zqagent/contracts/dev"
	"zqagent/internal/lists"
)

// The symbols of the three tokens.
const (
	USDC = "USDC"
	WETH = "WETH"
	WBTC = "WBTC"
)

// Multicall3 has this address on every chain.
var Multicall3 = common.HexToAddress("0xcA11bde05977b3631167028862bE2a173976CA11")

// Each parses its ABI when it is first used, and not as every command starts.
var (
	erc20     = sync.OnceValue(dev.NewToken)
	feed      = sync.OnceValue(dev.NewFeed)
	mover     = sync.OnceValue(dev.NewMover)
	multicall = sync.OnceValue(dev.NewMulticall)
)

// Chain is what a world stands on.
type Chain struct {
	ID     int64
	Client *ethclient.Client
	// Seal mines the transactions in one block, at the given time or just
	// after the head if that is later, and fails if any reverts.
	Seal func(txs []*types.Transaction, at int64) error
}

// Token is a token that anyone can mint, with its dollar feed.
type Token struct {
	Symbol   string
	Address  common.Address
	Decimals uint8
	Feed     common.Address // has 8 decimals
	MaxAge   time.Duration  // the feed's greatest age, as listed
}

// Units converts whole tokens to the smallest unit, rounding down.
func (t Token) Units(whole float64) *big.Int {
	return decimal.NewFromFloat(whole).Shift(int32(t.Decimals)).BigInt()
}

// Info says where everything is.
type Info struct {
	ChainID   int64
	Timeframe time.Duration
	Base      Token
	Tokens    []Token // USDC, WETH and WBTC, the base included

	Router        common.Address // the one that tokens are listed with
	Multicall     common.Address
	SequencerFeed common.Address // zero if there is none

	// These four are zero until there is a deployment.
	Factory, PermissionManager, SwapIntent, Vault common.Address
	// First is set if that is of the first version, and Plain if the vault only forwards calls.
	First, Plain bool

	Owner, Agent       common.Address
	OwnerKey, AgentKey *ecdsa.PrivateKey
}

// Token returns the token with a symbol, or the zero Token.
func (i Info) Token(symbol string) Token {
	token, _ := lists.Find(i.Tokens, func(t Token) bool { return t.Symbol == symbol })
	return token
}

// World is not safe for concurrent use.
type World struct {
	// PoolSideUSD, unless 0, makes each side of every pool that thin.
	PoolSideUSD float64

	Info Info
	// Pools are those that follow the prices.
	Pools []Pool

	chain    Chain
	signer   types.Signer
	operator *ecdsa.PrivateKey // deploys, and moves the market
	mover    common.Address
}

// New makes the keys of a world. Its chain must start with Accounts.
func New(base string, timeframe time.Duration) (*World, error) {
	if base != USDC && base != WETH {
		return nil, fmt.Errorf("the base is %q; it must be USDC or WETH", base)
	}
	if timeframe < time.Minute || timeframe > 31*24*time.Hour || timeframe%time.Second != 0 {
		return nil, fmt.Errorf("the timeframe is %s; it must be whole seconds, from a minute to 31 days", timeframe)
	}
	w := &World{Info: Info{Timeframe: timeframe, Base: Token{Symbol: base}, Multicall: Multicall3}}
	for _, key := range []**ecdsa.PrivateKey{&w.operator, &w.Info.OwnerKey, &w.Info.AgentKey} {
		var err error
		if *key, err = crypto.GenerateKey(); err != nil {
			return nil, err
		}
	}
	w.Info.Owner = crypto.PubkeyToAddress(w.Info.OwnerKey.PublicKey)
	w.Info.Agent = crypto.PubkeyToAddress(w.Info.AgentKey.PublicKey)
	return w, nil
}

// Accounts returns the keys' ether and Multicall3's code.
func (w *World) Accounts() (types.GenesisAlloc, error) {
	code, _, _, err := runtime.Create(common.FromHex(dev.MulticallMetaData.Bin), nil)
	if err != nil {
		return nil, fmt.Errorf("build Multicall3: %w", err)
	}
	return types.GenesisAlloc{
		crypto.PubkeyToAddress(w.operator.PublicKey): {Balance: ether(1e10)},
		w.Info.Owner: {Balance: ether(10_000)},
		w.Info.Agent: {Balance: ether(10)},
		Multicall3:   {Balance: new(big.Int), Code: code},
	}, nil
}

// Begin attaches the world to its chain, and returns a batch that deploys the
// tokens and their feeds and gives the owner some of each.
func (w *World) Begin(chain Chain) *Batch {
	w.chain, w.Info.ChainID = chain, chain.ID
	w.signer = types.LatestSignerForChainID(big.NewInt(chain.ID))
	b := w.Batch()
	w.mover = b.Deploy(dev.MoverMetaData.Bin, nil)
	usdc := b.NewToken(USDC, 6, dev.TokenMetaData.Bin)
	weth := b.withFeed(WETH, 18, b.Deploy(dev.WETHMetaData.Bin, nil))
	wbtc := b.NewToken(WBTC, 8, dev.TokenMetaData.Bin)
	w.Info.Tokens = []Token{usdc, weth, wbtc}
	w.Info.Base = w.Info.Token(w.Info.Base.Symbol)

	// The pools' WETH is minted, and this ether lets it be unwrapped.
	b.Send(w.operator, weth.Address, ether(1e9), nil)
	b.Mint(usdc, w.Info.Owner, usdc.Units(1_000_000))
	b.Mint(weth, w.Info.Owner, weth.Units(1_000))
	b.Mint(wbtc, w.Info.Owner, wbtc.Units(100))
	return b
}

// NewToken deploys dev.Token's or dev.TaxToken's bytecode, with an empty feed.
func (b *Batch) NewToken(symbol string, decimals uint8, bin string) Token {
	return b.withFeed(symbol, decimals, b.Deploy(bin, erc20().PackConstructor(symbol, decimals)))
}

// NewFeed deploys a feed with no rounds.
func (b *Batch) NewFeed() common.Address {
	aggregator := b.Deploy(dev.FeedMetaData.Bin, feed().PackConstructor(feedDecimals))
	return b.Deploy(dev.FeedProxyMetaData.Bin, dev.NewFeedProxy().PackConstructor(aggregator))
}

func (b *Batch) withFeed(symbol string, decimals uint8, address common.Address) Token {
	maxAge := max(2*b.world.Info.Timeframe, time.Hour)
	return Token{Symbol: symbol, Address: address, Decimals: decimals, Feed: b.NewFeed(), MaxAge: maxAge}
}

// Mint makes tokens out of nothing.
func (b *Batch) Mint(token Token, to common.Address, units *big.Int) {
	b.Call(token.Address, erc20().PackMint(to, units))
}

// Transfer sends the owner's tokens.
func (b *Batch) Transfer(token Token, to common.Address, units *big.Int) {
	b.Send(b.world.Info.OwnerKey, token.Address, nil, erc20().PackTransfer(to, units))
}

// Balance returns what an account holds of a token.
func (w *World) Balance(token Token, account common.Address) (*big.Int, error) {
	return read(w, token.Address, erc20().PackBalanceOf(account), erc20().UnpackBalanceOf)
}

func read[T any](w *World, to common.Address, data []byte, unpack func([]byte) (T, error)) (T, error) {
	output, err := w.chain.Client.CallContract(context.Background(), ethereum.CallMsg{To: &to, Data: data}, nil)
	if err != nil {
		var zero T
		return zero, fmt.Errorf("call %s: %w", to, err)
	}
	return unpack(output)
}

func ether(whole float64) *big.Int { return Token{Decimals: 18}.Units(whole) }
