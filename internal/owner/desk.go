// Package owner is what a vault's owner does: deploy, list tokens, deposit,
// grant, revoke, sell and withdraw. Each builds a Plan of described calls, which
// a Sender simulates and sends, or which is printed for another signer.
package owner

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/chain"
	"zqagent/configs"
	"zqagent/contracts"
	"zqagent/trade"
)

var (
	factoryABI = contracts.NewFactory()
	managerABI = contracts.NewPermissionManager()
	vaultABI   = contracts.NewVault()

	nobody common.Address
)

// ErrRefused matches the errors that lie in what the owner asked for or holds.
// Nothing was sent for the call that they concern.
var ErrRefused = errors.New("refused")

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrRefused} }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Desk is an owner's access to one chain. It is not safe for concurrent use.
type Desk struct {
	Client  *chain.Client
	Network configs.Network
	Config  *configs.Config
	// Owner is the account that makes the calls. Left zero, it is the vault's owner.
	Owner common.Address
	// Books returns the agent's open positions in the configured vault.
	Books func(context.Context) ([]trade.Position, error)

	head header
}

type header struct {
	Number  hexutil.Uint64 `json:"number"`
	Time    hexutil.Uint64 `json:"timestamp"`
	BaseFee *hexutil.Big   `json:"baseFeePerGas"`
}

// look moves to the newest block, which every read then names. It never moves
// back, so a node that lags fails instead of answering from before a transaction.
func (d *Desk) look(ctx context.Context) error {
	var head header
	if err := d.Client.Call(ctx, &head, "eth_getBlockByNumber", "latest", false); err != nil {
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

// errSilent means that a contract reverted, or gave less than was asked for.
var errSilent = errors.New("does not answer")

// read calls a contract and decodes its answer.
func read[T any](ctx context.Context, d *Desk, to common.Address, data []byte, unpack func([]byte) (T, error)) (value T, err error) {
	var out hexutil.Bytes
	err = d.Client.Call(ctx, &out, "eth_call", message{To: &to, Data: data}, d.head.Number)
	if err != nil && !isRevert(err) {
		return value, err
	}
	if err == nil {
		value, err = unpack(out)
	}
	if err != nil {
		return value, fmt.Errorf("the contract at %s %w as it should; check its address and the network", to, errSilent)
	}
	return value, nil
}

func isRevert(err error) bool {
	_, ok := errors.AsType[*chain.RevertError](err)
	return ok
}

const wordBytes = 32

func asNumber(out []byte) (*big.Int, error) {
	if len(out) < wordBytes {
		return nil, errSilent
	}
	return new(big.Int).SetBytes(out[:wordBytes]), nil
}

func asAddress(out []byte) (common.Address, error) {
	n, err := asNumber(out)
	if err != nil {
		return nobody, err
	}
	return common.BigToAddress(n), nil
}

// encode packs a call to another party's contract, each argument being one word.
func encode(signature string, words ...*big.Int) []byte {
	data := crypto.Keccak256([]byte(signature))[:4]
	for _, word := range words {
		data = append(data, common.BigToHash(word).Bytes()...)
	}
	return data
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
	if address == nobody {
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
