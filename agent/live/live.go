// Package live trades on a chain. It journals each transaction before sending
// it, keeps one nonce pending, and takes the books from receipts, the vault's
// history and balances, never from what it meant to happen.
package live

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"go.uber.org/zap"

	"zqagent/chain"
	"zqagent/chain/rpc"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Node is the chain as the executor needs it; *chain.Venue is one.
type Node interface {
	Observe(ctx context.Context) (*trade.ChainState, error)
	BlockHashes(ctx context.Context, numbers []uint64) ([]common.Hash, error)
	Balance(ctx context.Context, look *trade.ChainState, token trade.Token) (trade.Amount, error)
	Quote(ctx context.Context, token trade.Token, action trade.Action, amountIn trade.Amount) (trade.Amount, error)
	CheckSellable(ctx context.Context, look *trade.ChainState, order trade.Order) error
	SignSwap(ctx context.Context, look *trade.ChainState, order trade.Order, nonce uint64,
		fees rpc.Fees) (chain.Signed, error)
	SignCancel(ctx context.Context, nonce uint64, fees rpc.Fees) (chain.Signed, error)
	Send(ctx context.Context, raw []byte) error
	Receipt(ctx context.Context, hash common.Hash, order *trade.Order) (*chain.Receipt, error)
	History(ctx context.Context, look *trade.ChainState, after uint64) ([]trade.Fill, error)
	Transfers(ctx context.Context, token trade.Token, from, to uint64) ([]chain.Transfer, error)
	SendPublicly(ctx context.Context, raw []byte) error
}

// Options configure a Venue. Those from Now on are optional.
type Options struct {
	// Account is the address of the agent's key.
	Account common.Address
	// Confirmations is how many blocks must follow an entry's own.
	Confirmations uint64
	// MaxFee and ExitMaxFee cap the price of a unit of gas, for buys and sales.
	MaxFee, ExitMaxFee trade.Amount
	// RepriceAfter is how long a transaction waits before its fee is raised.
	RepriceAfter time.Duration
	// Private is set when sends go to an endpoint that drops what would revert.
	Private bool

	Now func() time.Time
	Log *zap.Logger
	// Lagging is called when the node is behind, to try another.
	Lagging func()
	// ExitMaxCostPct is the share of a sale's value that its gas may come to.
	ExitMaxCostPct float64
	// ExitFollowsSpike lets a sale pay more than ExitMaxFee when the base fee calls for it.
	ExitFollowsSpike bool
	// ConfirmAfter, if set, is how much chain time must follow an entry, in place of Confirmations.
	ConfirmAfter time.Duration
	// PublicFallback lets an exit go to the public node when the private endpoint fails it.
	PublicFallback bool
}

// Venue implements agent.Venue on a chain.
type Venue struct {
	node  Node
	books *statemgr.Manager
	opts  Options

	// highest is the highest block seen, and nonce the account's there.
	highest, nonce uint64
	// final is a place that the books rest on, and that no reorg can reach.
	final trade.Place
	// missingSince is when each used nonce was first found without a receipt.
	missingSince map[nonceKey]time.Time
	// taken is the last transaction that a node took.
	taken struct {
		hash  common.Hash
		at    time.Time
		block uint64
	}
	// untaken are this nonce's transactions that were sent, and that no node
	// has admitted to having.
	untaken map[common.Hash]bool
	// namingResumes is when each token's logs may again be asked for the hashes of its transfers.
	namingResumes map[common.Address]time.Time
}

type nonceKey struct {
	from  common.Address
	nonce uint64
}

// New returns a venue that trades through a node, and keeps the books.
func New(node Node, manager *statemgr.Manager, opts Options) *Venue {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Log == nil {
		opts.Log = zap.NewNop()
	}
	if opts.Lagging == nil {
		opts.Lagging = func() {}
	}
	return &Venue{
		node: node, books: manager, opts: opts,
		untaken: map[common.Hash]bool{}, namingResumes: map[common.Address]time.Time{},
	}
}

// Quote implements agent.Venue.
func (v *Venue) Quote(ctx context.Context, order *trade.Order) (trade.Amount, error) {
	return v.node.Quote(exitsFirst(ctx, order), order.Token, order.Action, order.AmountIn)
}

// exitsFirst puts the requests of an exit before all others, at a node with a rate limit.
func exitsFirst(ctx context.Context, order *trade.Order) context.Context {
	if order.IsExit() {
		return rpc.WithPriority(ctx, rpc.Exit)
	}
	return ctx
}

// warn logs and records something that happened once and was survived.
func (v *Venue) warn(message string) { v.alert("", message) }

// alert is warn for what the operator must hear of. It stands under a key for a day.
func (v *Venue) alert(key, message string) {
	if key == "" {
		v.opts.Log.Warn(message)
	}
	_ = v.books.Apply(&books.Failed{Message: message, Time: v.opts.Now().Unix(), Alert: key}) // it is never refused
}
