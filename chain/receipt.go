package chain

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/trade"
)

// rawReceipt is decoded here because go-ethereum's type drops a rollup's data fee.
type rawReceipt struct {
	Hash      common.Hash     `json:"transactionHash"`
	Index     hexutil.Uint    `json:"transactionIndex"`
	Block     *hexutil.Uint64 `json:"blockNumber"`
	BlockHash *common.Hash    `json:"blockHash"`
	To        *common.Address `json:"to"`
	Status    *hexutil.Uint64 `json:"status"`
	GasUsed   *hexutil.Big    `json:"gasUsed"`
	GasPrice  *hexutil.Big    `json:"effectiveGasPrice"`
	L1Fee     *hexutil.Big    `json:"l1Fee"`
	Logs      []rawLog        `json:"logs"`
}

type rawLog struct {
	Address   common.Address `json:"address"`
	Topics    []common.Hash  `json:"topics"`
	Data      hexutil.Bytes  `json:"data"`
	BlockHash common.Hash    `json:"blockHash"`
	TxHash    common.Hash    `json:"transactionHash"`
	TxIndex   hexutil.Uint   `json:"transactionIndex"`
	Removed   bool           `json:"removed"`
}

func (r *rawReceipt) sealed() bool {
	return r.Block != nil && r.BlockHash != nil && *r.BlockHash != common.Hash{}
}

// gas is all the ether that the transaction cost. Arbitrum counts its data fee
// inside gasUsed; the OP stack adds it.
func (r *rawReceipt) gas() trade.Amount {
	cost := new(big.Int).Mul(r.GasUsed.ToInt(), r.GasPrice.ToInt())
	if r.L1Fee != nil {
		cost.Add(cost, r.L1Fee.ToInt())
	}
	return trade.Ether.Units(cost)
}

// receiptRequest leaves *into nil when the node has no receipt, unless one must exist.
func receiptRequest(hash common.Hash, mustExist bool, into **rawReceipt) *request {
	var got *rawReceipt
	return &request{method: "eth_getTransactionReceipt", args: []any{hash}, into: &got, check: func() *fault {
		r := got
		got = nil // or a second node's answer would be merged into the first's
		switch {
		case r == nil && mustExist:
			return lagging("it has no receipt for %s", hash)
		case r != nil && (r.Hash != hash || r.Status == nil || r.GasUsed == nil || r.GasPrice == nil):
			return &fault{text: "its receipt is incomplete, or another transaction's"}
		}
		*into = r
		return nil
	}}
}

// Receipt returns what became of a transaction, with the fill if it was the
// order's swap. It returns (nil, nil) when the node plainly has no receipt, and
// ErrUnknown when it cannot say: it is failing or indexing, or the block is not
// sealed or has just been replaced.
func (v *Venue) Receipt(ctx context.Context, hash common.Hash, order *trade.Order) (*Receipt, error) {
	// One pass each: the caller polls.
	var raw *rawReceipt
	if err := v.client.persist(ctx, 1, []*request{receiptRequest(hash, false, &raw)}); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	if raw == nil {
		return nil, nil
	}
	if !raw.sealed() {
		return nil, fmt.Errorf("%w: its block is not sealed", ErrUnknown)
	}
	var block header
	if err := v.client.persist(ctx, 1, []*request{headerRequest(*raw.Block, &block)}); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	if block.Hash != *raw.BlockHash {
		return nil, fmt.Errorf("%w: block %d, which held it, has been replaced", ErrUnknown, block.Number)
	}
	receipt := &Receipt{Place: block.place(), Gas: raw.gas(), Reverted: *raw.Status != 1}
	receipt.TxHash, receipt.TxIndex = hash, uint(raw.Index)
	if receipt.Reverted || order == nil || raw.To == nil || *raw.To != v.vault {
		return receipt, nil
	}
	if !v.ours {
		// A vault that swallows a failed call has swapped as little as one that reverts.
		receipt.Fill = v.transferFill(raw.Logs, *order)
		receipt.Reverted = receipt.Fill == nil
	} else if receipt.Fill = v.eventFill(raw.Logs, order.Token); receipt.Fill == nil {
		return nil, fmt.Errorf("%w: the node's receipt lacks the vault's record of a swap of %s", ErrUnknown, order.Token.Symbol)
	}
	if receipt.Fill != nil {
		receipt.Fill.Place, receipt.Fill.Gas = receipt.Place, receipt.Gas
	}
	return receipt, nil
}
