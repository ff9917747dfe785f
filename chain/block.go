package chain

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/trade"
)

// header is the part of a block that every chain has. Its hash is the node's:
// one computed here would be wrong wherever a chain adds fields.
type header struct {
	Number  hexutil.Uint64 `json:"number"`
	Hash    common.Hash    `json:"hash"`
	Time    hexutil.Uint64 `json:"timestamp"`
	BaseFee *hexutil.Big   `json:"baseFeePerGas"`
}

func (h *header) place() trade.Place {
	return trade.Place{Block: uint64(h.Number), BlockHash: h.Hash, Time: int64(h.Time)}
}

// latest is the newest sealed block. "pending" is never used: on some chains it
// is a block that may not come to be.
const latest = "latest"

// pinned names a block so that a node without it must fail, not guess.
func pinned(hash common.Hash) any { return map[string]common.Hash{"blockHash": hash} }

// headerRequest asks for a block by its hash, its number or a tag.
func headerRequest(block any, into *header) *request {
	method := "eth_getBlockByNumber"
	if _, ok := block.(common.Hash); ok {
		method = "eth_getBlockByHash"
	}
	return &request{method: method, args: []any{block, false}, into: into, check: func() *fault {
		if into.Hash == (common.Hash{}) {
			return lagging("it does not have block %v", block)
		}
		return nil
	}}
}

// BlockHashes returns the hashes of the blocks at these heights, in one batch.
// It returns ErrNodeBehind when no node has one of them.
func (v *Venue) BlockHashes(ctx context.Context, numbers []uint64) ([]common.Hash, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	headers := make([]header, len(numbers))
	requests := make([]*request, len(numbers))
	for i, number := range numbers {
		requests[i] = headerRequest(hexutil.Uint64(number), &headers[i])
	}
	if err := v.client.do(ctx, requests...); err != nil {
		return nil, err
	}
	hashes := make([]common.Hash, len(numbers))
	for i := range headers {
		hashes[i] = headers[i].Hash
	}
	return hashes, nil
}
