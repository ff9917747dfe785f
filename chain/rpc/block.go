package rpc

import (
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/trade"
)

// Header is the part of a block that every chain has. Its hash is the node's:
// one computed here would be wrong wherever a chain adds fields.
type Header struct {
	Number   hexutil.Uint64 `json:"number"`
	Hash     common.Hash    `json:"hash"`
	Time     hexutil.Uint64 `json:"timestamp"`
	BaseFee  *hexutil.Big   `json:"baseFeePerGas"`
	GasLimit hexutil.Uint64 `json:"gasLimit"`
}

// Place returns where on the chain the block is.
func (h *Header) Place() trade.Place {
	return trade.Place{Block: uint64(h.Number), BlockHash: h.Hash, Time: int64(h.Time)}
}

// Latest is the newest sealed block. "pending" is never used: on some chains it
// is a block that may not come to be.
const Latest = "latest"

// Pinned names a block so that a node without it must fail, not guess.
func Pinned(hash common.Hash) any { return map[string]common.Hash{"blockHash": hash} }

// HeaderRequest asks for a block by its hash, its number or a tag.
func HeaderRequest(block any, into *Header) *Request {
	method := "eth_getBlockByNumber"
	if _, ok := block.(common.Hash); ok {
		method = "eth_getBlockByHash"
	}
	return &Request{Method: method, Args: []any{block, false}, Into: into, Check: func() *Fault {
		if into.Hash == (common.Hash{}) {
			return Lagging("it does not have block %v", block)
		}
		return nil
	}}
}

// NotBefore asks for the head, and fails a node that is behind the given block:
// it would judge by an older state.
func NotBefore(block uint64, head *Header) *Request {
	current := HeaderRequest(Latest, head)
	current.Check = func() *Fault {
		if uint64(head.Number) < block {
			return Lagging("it is at block %d, and block %d has been seen", head.Number, block)
		}
		return nil
	}
	return current
}
