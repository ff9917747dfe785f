package chain

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/internal/errs"
	"zqagent/internal/ethrpc"
	"zqagent/internal/lists"
)

// prunedDepthMin is how far below a block that a node has, one that it lacks must
// be to count as pruned. A balancer's nodes may be a few blocks apart.
const prunedDepthMin = 64

// BlockHashes returns the hashes of the blocks at these heights, in one batch.
// It returns ErrNodeBehind when no node has one of them, also if it was pruned.
func (v *Venue) BlockHashes(ctx context.Context, numbers []uint64) ([]common.Hash, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	headers, newest := make([]ethrpc.Header, len(numbers)), slices.Max(numbers)
	requests := make([]*ethrpc.Request, len(numbers))
	for i, number := range numbers {
		requests[i] = ethrpc.HeaderRequest(hexutil.Uint64(number), &headers[i])
		requests[i].Accept = (*ethrpc.Fault).Pruned
		if number+prunedDepthMin < newest {
			requests[i].Check = nil // some nodes answer null
		}
	}
	if err := v.client.Do(ctx, requests...); err != nil {
		return nil, err
	}
	hashes := lists.Map(headers, func(h ethrpc.Header) common.Hash { return h.Hash })
	if i := slices.Index(hashes, common.Hash{}); i >= 0 {
		return nil, errs.Reword(fmt.Sprintf("the node has pruned block %d; add one that keeps more history to rpc_url", numbers[i]), ethrpc.ErrPruned, ErrNodeBehind)
	}
	return hashes, nil
}
