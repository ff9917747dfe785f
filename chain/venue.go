package chain

import (
	"crypto/ecdsa"
	"fmt"
	"math/big"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/oracle"
	"zqagent/chain/route"
	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// Each is parsed when it is first used, and not as every command starts.
var (
	vaultABI   = sync.OnceValue(contracts.NewVault)
	managerABI = sync.OnceValue(contracts.NewPermissionManager)
	intentABI  = sync.OnceValue(contracts.NewSwapIntent)
)

// asset is a token as the chain describes it.
type asset struct {
	trade.Token
	feed oracle.Feed
	// route leads to it from the base. quoter is V2's router, or V3's quoter.
	route  route.Route
	quoter common.Address
	// deviation is its feed's, as the second vault lists it.
	deviation float64
}

// Venue is a vault, its tokens and their markets on one chain, or just the
// markets in a dry run. It is safe for concurrent use.
type Venue struct {
	client  *rpc.Client
	sender  *rpc.Client
	reader  rpc.Reader
	chainID *big.Int
	rollup  string

	base      *asset
	tokens    []*asset
	stake     trade.Amount
	weth      common.Address
	etherFeed oracle.Feed
	feeds     oracle.Feeds

	sequencerFeed  common.Address
	sequencerGrace time.Duration

	vault, manager, intent, owner common.Address
	// ours is set for either version of our vault, and second for the one that counts positions.
	ours, second bool
	// baseIsDollar is set if the vault's sales take the base as $1 while its feed gives no price.
	baseIsDollar bool

	key   *ecdsa.PrivateKey
	agent common.Address
	nonce atomic.Pointer[knownNonce]

	paperLender common.Address
	lending     lending

	slotGas atomic.Pointer[knownSlotGas]

	// hashes are the blocks that BlockHashes last found, by height.
	hashes atomic.Pointer[map[uint64]common.Hash]

	lastBlock atomic.Uint64 // of the last chain state
	// lastPrices are the tokens as last observed.
	lastPrices atomic.Pointer[[]trade.TokenState]
	// byReceipts is set while the history is read from block receipts, and not from logs.
	byReceipts atomic.Bool
}

// Base returns the token that buys are paid in.
func (v *Venue) Base() trade.Token { return v.base.Token }

// Tokens returns the traded tokens, in the configured order.
func (v *Venue) Tokens() []trade.Token {
	return lists.Map(v.tokens, func(a *asset) trade.Token { return a.Token })
}

// Stake returns what one buy spends.
func (v *Venue) Stake() trade.Amount { return v.stake }

// Owner returns the vault's owner, or zero in a dry run.
func (v *Venue) Owner() common.Address { return v.owner }

// Plain reports whether there is a vault that offers only ZeroQuant's published
// interface, and so keeps no heads and no history.
func (v *Venue) Plain() bool { return v.hasVault() && !v.ours }

// String keeps the key out of anything that prints a Venue.
func (v *Venue) String() string { return fmt.Sprintf("vault %s on chain %s", v.vault, v.chainID) }

func (v *Venue) hasVault() bool { return v.vault != common.Address{} }

// baseIsEther reports whether the vault's native ether counts as base.
func (v *Venue) baseIsEther() bool { return v.base.Address == v.weth }

// assets returns the base, then the tokens.
func (v *Venue) assets() []*asset { return append([]*asset{v.base}, v.tokens...) }

func (v *Venue) asset(token trade.Token) (*asset, error) {
	if a, ok := lists.Find(v.tokens, func(a *asset) bool { return a.Address == token.Address }); ok {
		return a, nil
	}
	return nil, rpc.SettingErrorf("%s (%s) is not traded here; add it to trading.tokens", token.Symbol, token.Address)
}

// sides returns what a swap of the token pays and what it receives.
func (v *Venue) sides(token trade.Token, action trade.Action) (in, out trade.Token) {
	if action == trade.Buy {
		return v.base.Token, token
	}
	return token, v.base.Token
}
