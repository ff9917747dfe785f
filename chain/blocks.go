package chain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/internal/errs"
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
	found, err := v.blockHashes(ctx, numbers)
	if err != nil {
		return nil, err
	}
	hashes := lists.Map(numbers, func(number uint64) common.Hash { return found[number] })
	if i := slices.Index(hashes, common.Hash{}); i >= 0 {
		return nil, errs.Reword(fmt.Sprintf("the node has pruned block %d; "+
			"add one that keeps more history to rpc_url", numbers[i]), rpc.ErrPruned, rpc.ErrNodeBehind)
	}
	return hashes, nil
}

// blockHashes spares a node that vaults share: while the newest block of the last
// answer still stands, so do those below it. Vaults that read together then ask
// for the same two blocks, and not each for that of its own last trade.
func (v *Venue) blockHashes(ctx context.Context, numbers []uint64) (map[uint64]common.Hash, error) {
	if v.client.Options().Gather == 0 {
		return v.readHashes(ctx, numbers)
	}
	var earlier map[uint64]common.Hash
	if last := v.hashes.Swap(nil); last != nil {
		earlier = *last
	}
	asked, witness := numbers, uint64(0)
	if len(earlier) > 0 {
		witness = slices.Max(slices.Collect(maps.Keys(earlier)))
	}
	trusting := len(earlier) > 0 && witness <= slices.Max(numbers)
	if trusting {
		known := func(n uint64) bool { return earlier[n] != common.Hash{} }
		asked = append(slices.DeleteFunc(slices.Clone(numbers), known), witness)
	}
	read, err := v.readHashes(ctx, asked)
	if err != nil {
		return nil, err
	}
	if trusting && (read[witness] != earlier[witness] || read[witness] == common.Hash{}) {
		return v.blockHashes(ctx, numbers)
	}
	found := map[uint64]common.Hash{}
	for _, number := range numbers {
		found[number] = cmp.Or(read[number], earlier[number])
	}
	v.hashes.Store(&found)
	return found, nil
}

// readHashes gives a pruned block the zero hash. It asks from the top down, so that
// a reorganisation in mid-answer leaves the newest block wrong, and not an older one.
func (v *Venue) readHashes(ctx context.Context, numbers []uint64) (map[uint64]common.Hash, error) {
	// By the newest block, so that a vault is judged against no block but its own.
	topic := fmt.Sprint("hashes up to ", slices.Max(numbers))
	fetch := func(ctx context.Context, all [][]uint64) (map[uint64]common.Hash, error) {
		numbers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(all...))))
		slices.Reverse(numbers)
		headers, requests := make([]rpc.Header, len(numbers)), make([]*rpc.Request, len(numbers))
		for i, number := range numbers {
			requests[i] = rpc.HeaderRequest(hexutil.Uint64(number), &headers[i])
			requests[i].Accept = (*rpc.Fault).Pruned
			if number+prunedDepthMin < numbers[0] {
				requests[i].Check = nil // some nodes answer null
			}
		}
		err := v.client.Do(ctx, requests...)
		hashes := map[uint64]common.Hash{}
		for i, number := range numbers {
			hashes[number] = headers[i].Hash
		}
		return hashes, err
	}
	return rpc.Together(ctx, v.client, topic, numbers, fetch)
}
