package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain"
	"zqagent/chain/rpc"
)

// A free node allows few calls, so the desk remembers each answer for as long as it
// stays at one block, and asks ahead, in one call, for what a command will want.

// refreshHead moves to the newest block, which every read then names. It never moves
// back, so a node that lags fails instead of answering from before a transaction.
func (d *Desk) refreshHead(ctx context.Context) error {
	head, err := d.Client.Head(ctx)
	if err != nil {
		return err
	}
	if head.BaseFee == nil {
		return refusef("the chain behind rpc_url has no EIP-1559 fees; choose a network that has")
	}
	head.Number = max(head.Number, d.head.Number)
	d.head = head
	clear(d.answers)
	return nil
}

// atHead has ask read the desk's block, and moves on if the node has dropped that block's state.
func (d *Desk) atHead(ctx context.Context, ask func(block hexutil.Uint64) error) error {
	current := d.head.BaseFee != nil
	return rpc.AtHead(ctx, func(ctx context.Context) (_ rpc.Header, err error) {
		if !current {
			err = d.refreshHead(ctx)
		}
		current = false
		return d.head, err
	}, func(head rpc.Header) error { return ask(head.Number) })
}

// call makes a JSON-RPC request whose last argument is the desk's block.
func (d *Desk) call(ctx context.Context, result any, method string, arg any) error {
	return d.atHead(ctx, func(block hexutil.Uint64) error {
		return chain.Call(ctx, d.Client, result, method, arg, block)
	})
}

// errNoAnswer means that a contract reverted, or gave less than was asked for.
var errNoAnswer = errors.New("does not answer")

func noAnswer(contract common.Address) error {
	return fmt.Errorf("the contract at %s %w as it should; check its address and the network", contract, errNoAnswer)
}

func (d *Desk) reader() rpc.Reader {
	return rpc.Reader{Client: d.Client, Multicall: !d.lacksMulticall}
}

// recall answers the calls that it can from memory, and returns the others.
func (d *Desk) recall(calls []*rpc.Call) []*rpc.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(c *rpc.Call) bool {
		if known := d.answers[c.Key()]; known != nil && c.From == nil {
			c.Adopt(known)
		}
		return c.Answered
	})
}

// remember keeps no failure, which in a bundle may be for want of gas that another call burned.
func (d *Desk) remember(calls []*rpc.Call) {
	if d.answers == nil {
		d.answers, d.contracts = map[rpc.Key]*rpc.Call{}, map[common.Address]bool{}
	}
	for _, c := range calls {
		if c.OK && c.From == nil {
			d.answers[c.Key()] = c
		}
		if c.Gave(1) {
			d.contracts[c.To] = true
		}
	}
}

// read makes calls, any of which may revert.
func (d *Desk) read(ctx context.Context, calls ...*rpc.Call) error {
	calls = d.recall(calls)
	if len(calls) == 0 {
		return nil
	}
	err := d.atHead(ctx, func(block hexutil.Uint64) error { return d.reader().Read(ctx, block, nil, calls) })
	d.remember(calls)
	return err
}

// askAhead makes, in one bundle, calls that may be wanted later. Whatever it fails
// to get is asked for then.
func (d *Desk) askAhead(ctx context.Context, calls ...*rpc.Call) error {
	calls = d.recall(calls)
	if len(calls) < 2 || d.lacksMulticall {
		return nil
	}
	err := d.atHead(ctx, func(block hexutil.Uint64) error {
		found, err := d.reader().Try(ctx, block, nil, rpc.Bundles(calls, rpc.BundleCallsMax)...)
		d.lacksMulticall = !found
		return err
	})
	d.remember(calls)
	return err
}

// require is read for calls that must each give a word.
func (d *Desk) require(ctx context.Context, calls ...*rpc.Call) error {
	err := d.read(ctx, calls...)
	if i := slices.IndexFunc(calls, func(c *rpc.Call) bool { return !c.Gave(1) }); err == nil && i >= 0 {
		return noAnswer(calls[i].To)
	}
	return err
}

func (d *Desk) code(ctx context.Context, account common.Address) ([]byte, error) {
	var code hexutil.Bytes
	err := d.call(ctx, &code, "eth_getCode", account)
	if len(code) > 0 {
		d.remember(nil)
		d.contracts[account] = true
	}
	return code, err
}

func (d *Desk) exists(ctx context.Context, contract common.Address) (bool, error) {
	if d.contracts[contract] || contract == noAddress {
		return d.contracts[contract], nil
	}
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

// nonce counts the owner's mined transactions.
func (d *Desk) nonce(ctx context.Context) (uint64, error) {
	var count hexutil.Uint64
	err := d.call(ctx, &count, "eth_getTransactionCount", d.Owner)
	return uint64(count), err
}

// pendingNonce also counts those that wait in the node's pool.
func (d *Desk) pendingNonce(ctx context.Context) (uint64, error) {
	var count hexutil.Uint64
	err := d.Client.Call(ctx, &count, "eth_getTransactionCount", d.Owner, "pending")
	return uint64(count), err
}
