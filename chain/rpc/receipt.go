package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/internal/lists"
	"zqagent/trade"
)

// Receipt is decoded here because go-ethereum's type drops a rollup's data fee.
type Receipt struct {
	Hash      common.Hash     `json:"transactionHash"`
	Index     hexutil.Uint    `json:"transactionIndex"`
	Block     *hexutil.Uint64 `json:"blockNumber"`
	BlockHash *common.Hash    `json:"blockHash"`
	To        *common.Address `json:"to"`
	Status    *hexutil.Uint64 `json:"status"`
	GasUsed   *hexutil.Big    `json:"gasUsed"`
	GasPrice  *hexutil.Big    `json:"effectiveGasPrice"`
	L1Fee     *hexutil.Big    `json:"l1Fee"`
	Logs      []Log           `json:"logs"`
}

// Log is one event of a receipt.
type Log struct {
	Address   common.Address `json:"address"`
	Topics    []common.Hash  `json:"topics"`
	Data      hexutil.Bytes  `json:"data"`
	Block     hexutil.Uint64 `json:"blockNumber"`
	Index     hexutil.Uint   `json:"logIndex"`
	BlockHash common.Hash    `json:"blockHash"`
	TxHash    common.Hash    `json:"transactionHash"`
	TxIndex   hexutil.Uint   `json:"transactionIndex"`
	Removed   bool           `json:"removed"`
}

// Sealed reports whether the receipt names its block.
func (r *Receipt) Sealed() bool {
	return r.Block != nil && r.BlockHash != nil && *r.BlockHash != common.Hash{}
}

// GasCost is all the ether that the transaction cost. Arbitrum counts its data fee
// inside gasUsed; the OP stack adds it.
func (r *Receipt) GasCost() trade.Amount {
	cost := new(big.Int).Mul(r.GasUsed.ToInt(), r.GasPrice.ToInt())
	if r.L1Fee != nil {
		cost.Add(cost, r.L1Fee.ToInt())
	}
	return trade.Ether.Units(cost)
}

// ReceiptRequest leaves *into nil when the node has no receipt, unless one must exist.
func ReceiptRequest(hash common.Hash, mustExist bool, into **Receipt) *Request {
	var got *Receipt
	return &Request{Method: "eth_getTransactionReceipt", Args: []any{hash}, Into: &got, Check: func() *Fault {
		r := got
		got = nil // or a second node's answer would be merged into the first's
		switch {
		case r == nil && mustExist:
			return Lagging("it has no receipt for %s", hash)
		case r != nil && (r.Hash != hash || !r.complete()):
			return &Fault{Text: "its receipt is incomplete, or another transaction's"}
		}
		*into = r
		return nil
	}}
}

// Receipt returns a transaction's receipt and its place, once the block that it
// names is found on the chain. It returns ErrNoReceipt when the node plainly has
// none, and ErrUnknown when it cannot say. It makes one pass: the caller polls.
func (c *Client) Receipt(ctx context.Context, hash common.Hash) (receipt *Receipt, place trade.Place, err error) {
	err = c.DoWithin(ctx, 1, ReceiptRequest(hash, false, &receipt))
	if errors.Is(err, ErrRefused) {
		if found, otherErr := c.receiptByBlock(ctx, hash); otherErr == nil {
			receipt, err = found, nil
		}
	}
	switch {
	case err != nil:
		return nil, place, fmt.Errorf("%w: %w", ErrUnknown, err)
	case receipt == nil:
		return nil, place, ErrNoReceipt
	case !receipt.Sealed():
		return nil, place, fmt.Errorf("%w: its block is not sealed", ErrUnknown)
	}
	var block Header
	if err := c.DoWithin(ctx, 1, HeaderRequest(*receipt.Block, &block)); err != nil {
		return nil, place, fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	if block.Hash != *receipt.BlockHash {
		return nil, place, fmt.Errorf("%w: block %d, which held it, has been replaced", ErrUnknown, block.Number)
	}
	place = block.Place()
	place.TxHash, place.TxIndex = hash, uint(receipt.Index)
	return receipt, place, nil
}

// receiptByBlock is for a node that refuses receipts by hash, as some free ones do. It returns
// nil for a transaction that is still pending.
func (c *Client) receiptByBlock(ctx context.Context, hash common.Hash) (*Receipt, error) {
	var tx *struct {
		Block *hexutil.Uint64 `json:"blockNumber"`
	}
	err := c.DoWithin(ctx, 1, &Request{Method: "eth_getTransactionByHash", Args: []any{hash}, Into: &tx})
	switch {
	case err != nil || tx == nil: // a node that is still indexing knows no transaction either
		return nil, cmp.Or(err, ErrUnknown)
	case tx.Block == nil:
		return nil, nil
	}
	receipt, err := c.ReceiptIn(ctx, *tx.Block, hash)
	if err == nil && receipt == nil {
		err = ErrUnknown // the block has just been replaced
	}
	return receipt, err
}

// ReceiptIn returns a block's receipt of one of some transactions, or nil if it has none of them.
func (c *Client) ReceiptIn(ctx context.Context, block hexutil.Uint64, hashes ...common.Hash) (*Receipt, error) {
	var all []*Receipt
	if err := c.DoWithin(ctx, 1, &Request{Method: "eth_getBlockReceipts", Args: []any{block}, Into: &all}); err != nil {
		return nil, err
	}
	receipt, found := lists.Find(all, func(r *Receipt) bool { return r != nil && slices.Contains(hashes, r.Hash) })
	if len(all) == 0 || found && (!receipt.complete() || !receipt.Sealed()) {
		return nil, fmt.Errorf("%w: the node's receipts of block %d are incomplete", ErrUnknown, block)
	}
	return receipt, nil
}

func (r *Receipt) complete() bool { return r.Status != nil && r.GasUsed != nil && r.GasPrice != nil }

// BlockOfNonce finds the block in which an account used a nonce, which it must have by the block
// top. It steps back in doubling strides and then halves them, so it needs only recent states.
func (c *Client) BlockOfNonce(
	ctx context.Context, account common.Address, nonce uint64, top hexutil.Uint64,
) (hexutil.Uint64, error) {
	var unused hexutil.Uint64 // the newest block known to be before it
	for stride := hexutil.Uint64(1); unused+1 < top; stride *= 2 {
		probe := top - min(stride, (top-unused)/2)
		var count hexutil.Uint64
		ask := &Request{Method: "eth_getTransactionCount", Args: []any{account, probe}, Into: &count}
		if err := c.DoWithin(ctx, 1, ask); err != nil {
			return 0, err
		}
		if uint64(count) > nonce {
			top = probe
		} else {
			unused = probe
		}
	}
	return top, nil
}
