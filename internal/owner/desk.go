// Package owner is what a vault's owner does: deploy, list tokens, deposit,
// grant, revoke, sell and withdraw. Each builds a Plan of described calls, which
// a Sender simulates and sends, or which is printed for another signer.
package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain"
	"zqagent/configs"
	"zqagent/contracts"
	"zqagent/internal/errs"
	"zqagent/internal/ethcall"
	"zqagent/internal/ethrpc"
	"zqagent/trade"
)

var (
	factoryABI = contracts.NewFactory()
	managerABI = contracts.NewPermissionManager()
	vaultABI   = contracts.NewVault()

	noAddress common.Address
)

// ErrRefused matches the errors that lie in what the owner asked for or holds.
// Nothing was sent for the call that they concern.
var ErrRefused = errors.New("refused")

func refusef(format string, args ...any) error { return errs.Markf(ErrRefused, format, args...) }

// Desk is an owner's access to one chain. It is not safe for concurrent use.
type Desk struct {
	Client  *chain.Client
	Network configs.Network
	Config  *configs.Config
	// Owner is the account that makes the calls. Left zero, it is the vault's owner.
	Owner common.Address
	// Books returns the agent's open positions in the configured vault.
	Books func(context.Context) ([]trade.Position, error)

	head ethrpc.Header
}

func (d *Desk) rpc() *ethrpc.Client { return (*ethrpc.Client)(d.Client) }

// refreshHead moves to the newest block, which every read then names. It never moves
// back, so a node that lags fails instead of answering from before a transaction.
func (d *Desk) refreshHead(ctx context.Context) error {
	var head ethrpc.Header
	if err := d.rpc().Do(ctx, ethrpc.HeaderRequest(ethrpc.Latest, &head)); err != nil {
		return err
	}
	if head.BaseFee == nil {
		return refusef("the chain behind rpc_url has no EIP-1559 fees; choose a network that has")
	}
	head.Number = max(head.Number, d.head.Number)
	d.head = head
	return nil
}

func (d *Desk) now() int64 { return int64(d.head.Time) }

// errNoAnswer means that a contract reverted, or gave less than was asked for.
var errNoAnswer = errors.New("does not answer")

func noAnswer(contract common.Address) error {
	return fmt.Errorf("the contract at %s %w as it should; check its address and the network", contract, errNoAnswer)
}

// read makes calls, any of which may revert. Where the chain lacks Multicall3 the
// reader finds that out, and makes them one by one.
func (d *Desk) read(ctx context.Context, calls ...*ethcall.Call) error {
	return ethcall.Reader{Client: d.rpc(), Multicall: true}.Read(ctx, d.head.Number, nil, calls)
}

// require is read for calls that must each give a word.
func (d *Desk) require(ctx context.Context, calls ...*ethcall.Call) error {
	err := d.read(ctx, calls...)
	if i := slices.IndexFunc(calls, func(c *ethcall.Call) bool { return !c.Gave(1) }); err == nil && i >= 0 {
		return noAnswer(calls[i].To)
	}
	return err
}

func isRevert(err error) bool {
	_, ok := errors.AsType[*chain.RevertError](err)
	return ok
}

func (d *Desk) code(ctx context.Context, account common.Address) ([]byte, error) {
	var code hexutil.Bytes
	err := d.Client.Call(ctx, &code, "eth_getCode", account, d.head.Number)
	return code, err
}

func (d *Desk) exists(ctx context.Context, contract common.Address) (bool, error) {
	code, err := d.code(ctx, contract)
	return len(code) > 0, err
}

// requireContract refuses an address without code. what names its setting.
func (d *Desk) requireContract(ctx context.Context, address common.Address, what string) error {
	if address == noAddress {
		return refusef("%s is not set; set it", what)
	}
	exists, err := d.exists(ctx, address)
	if err == nil && !exists {
		return refusef("%s, %s, is no contract on %s; check the address and rpc_url", what, address, d.Network.Name)
	}
	return err
}

// nonce counts the owner's transactions as of a block or a tag.
func (d *Desk) nonce(ctx context.Context, block any) (uint64, error) {
	var count hexutil.Uint64
	err := d.Client.Call(ctx, &count, "eth_getTransactionCount", d.Owner, block)
	return uint64(count), err
}
