package chain

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/trade"
)

// loggedSwap is one link of the vault's history.
type loggedSwap struct {
	recordedSwap
	block   uint64
	receipt *rpc.Receipt
}

// History returns the vault's swaps with after < sequence <= look.History.Swaps,
// oldest first. It follows each swap to the block of the one before, so it takes
// a one-block log query for each, and any missing link is an error. A swap that
// no decision made has no gas, and neither has one whose receipt no node will
// give: the swap matters more. A vault that keeps no history has none.
func (v *Venue) History(ctx context.Context, look *trade.ChainState, after uint64) ([]trade.Fill, error) {
	if look.History == nil || look.History.Swaps <= after {
		return nil, nil
	}
	ctx = rpc.WithPriority(ctx, rpc.Background)
	var swaps []*loggedSwap
	for want, block := look.History.Swaps, look.History.LastBlock; want > after; {
		found, err := v.swapsIn(ctx, block, want, after)
		if err != nil {
			return nil, fmt.Errorf("reading swap %d of the vault's history: %w", want, err)
		}
		swaps = append(swaps, found...)
		first := found[len(found)-1]
		want, block = first.Sequence-1, first.PreviousBlock
	}
	slices.Reverse(swaps)
	headers, err := v.placeSwaps(ctx, look, swaps)
	if err != nil {
		return nil, err
	}
	v.findReceipts(ctx, swaps)
	tokens := map[common.Address]trade.Token{}
	fills := make([]trade.Fill, len(swaps))
	for i, s := range swaps {
		if _, ok := tokens[s.Token]; !ok {
			if tokens[s.Token], err = v.describeToken(ctx, s.Token, tokens); err != nil {
				return nil, err
			}
		}
		fills[i] = v.fillOf(s.recordedSwap, tokens[s.Token])
		fills[i].Place = headers[s.block].Place()
		fills[i].TxHash, fills[i].TxIndex = s.log.TxHash, uint(s.log.TxIndex)
		if s.receipt != nil && !fills[i].Adopted { // the owner paid for that
			fills[i].Gas = s.receipt.GasCost()
		}
	}
	return fills, nil
}

// swapsIn returns swap number want and those before it in the same block, newest
// first. It reads the block's logs or its receipts, since free nodes refuse one or
// the other, and starts with whichever worked last.
func (v *Venue) swapsIn(ctx context.Context, block, want, after uint64) ([]*loggedSwap, error) {
	byReceipts := v.byReceipts.Load()
	found, err := v.readSwaps(ctx, byReceipts, block, want, after)
	if err == nil || ctx.Err() != nil {
		return found, err
	}
	found, otherErr := v.readSwaps(ctx, !byReceipts, block, want, after)
	if otherErr != nil {
		return nil, errs.Join(". ", err, otherErr)
	}
	v.byReceipts.Store(!byReceipts)
	return found, nil
}

// readSwaps is one way of swapsIn. A node that silently omits logs fails here, and the next is
// asked.
func (v *Venue) readSwaps(
	ctx context.Context, byReceipts bool, block, want, after uint64,
) (found []*loggedSwap, err error) {
	var logs []rpc.Log
	var receipts []*rpc.Receipt
	events := vaultABI().GetABI().Events
	request := &rpc.Request{Method: "eth_getLogs", Into: &logs, Args: []any{map[string]any{
		"address": v.vault, "topics": [][]common.Hash{{events["Swapped"].ID, events["Accounted"].ID}},
		"fromBlock": hexutil.Uint64(block), "toBlock": hexutil.Uint64(block),
	}}}
	if byReceipts {
		request = &rpc.Request{Method: "eth_getBlockReceipts", Into: &receipts, Args: []any{hexutil.Uint64(block)}}
	}
	request.Check = func() *rpc.Fault {
		for _, receipt := range receipts {
			if receipt != nil {
				logs = append(logs, receipt.Logs...)
			}
		}
		bySequence := map[uint64]*loggedSwap{}
		for _, swap := range v.recordedSwaps(logs) {
			bySequence[swap.Sequence] = &loggedSwap{recordedSwap: swap, block: block}
		}
		logs, receipts, found = nil, nil, nil
		for sequence := want; sequence > after; sequence-- {
			s := bySequence[sequence]
			if s == nil {
				return rpc.Lagging("its logs of block %d lack swap %d, so it lags or has pruned them", block, sequence)
			}
			found = append(found, s)
			if s.PreviousBlock != block {
				break
			}
		}
		return nil
	}
	err = v.client.Do(ctx, request)
	return found, err
}

// placeSwaps fetches the swaps' blocks, and checks that they and the chain state all lie
// on one chain.
func (v *Venue) placeSwaps(
	ctx context.Context, look *trade.ChainState, swaps []*loggedSwap,
) (map[uint64]*rpc.Header, error) {
	headers := map[uint64]*rpc.Header{}
	var requests []*rpc.Request
	want := func(block uint64) {
		if headers[block] == nil {
			headers[block] = new(rpc.Header)
			requests = append(requests, rpc.HeaderRequest(hexutil.Uint64(block), headers[block]))
		}
	}
	for _, s := range swaps {
		want(s.block)
	}
	want(look.Block)
	if err := v.client.Do(ctx, requests...); err != nil {
		return nil, fmt.Errorf("reading the vault's history: %w", err)
	}
	moved := headers[look.Block].Hash != look.BlockHash || slices.ContainsFunc(swaps, func(s *loggedSwap) bool {
		return headers[s.block].Hash != s.log.BlockHash
	})
	if moved {
		return nil, fmt.Errorf("the chain reorganised while the vault's history up to block %d was read; "+
			"look again", look.Block)
	}
	return headers, nil
}

// findReceipts finds what receipts it can of the agent's swaps: by hash, and then
// by block, which works on a node whose index is pruned or still being built.
func (v *Venue) findReceipts(ctx context.Context, swaps []*loggedSwap) {
	fits := func(s *loggedSwap, r *rpc.Receipt) bool {
		return r != nil && r.Hash == s.log.TxHash && r.Sealed() && *r.BlockHash == s.log.BlockHash &&
			r.GasUsed != nil && r.GasPrice != nil
	}
	wanted := slices.DeleteFunc(slices.Clone(swaps), func(s *loggedSwap) bool { return s.DecisionId == trade.ID{} })
	requests := lists.Map(wanted, func(s *loggedSwap) *rpc.Request {
		return rpc.ReceiptRequest(s.log.TxHash, true, &s.receipt)
	})
	if len(requests) > 0 {
		_ = v.client.Do(ctx, requests...) // what is missing is asked for below
	}
	byBlock := true
	for _, s := range wanted {
		if fits(s, s.receipt) {
			continue
		}
		var all []*rpc.Receipt
		request := &rpc.Request{Method: "eth_getBlockReceipts", Args: []any{s.log.BlockHash}, Into: &all}
		// A node that refuses one block's receipts is not asked for each of the rest.
		byBlock = byBlock && v.client.Do(ctx, request) == nil
		s.receipt, _ = lists.Find(all, func(r *rpc.Receipt) bool { return fits(s, r) })
	}
}

// describeToken describes a token, from the chain if it is not configured. Its symbol
// is a stranger's text: an odd one, or one that is taken, gives way to the address.
func (v *Venue) describeToken(
	ctx context.Context, address common.Address, resolved map[common.Address]trade.Token,
) (trade.Token, error) {
	if a, err := v.asset(trade.Token{Address: address}); err == nil {
		return a.Token, nil
	}
	decimals, symbol := rpc.NewCall(address, "decimals"), rpc.NewCall(address, "symbol")
	if err := v.reader.Read(ctx, rpc.Latest, nil, []*rpc.Call{decimals, symbol}); err != nil {
		return trade.Token{}, err
	}
	places, ok := decimals.Decimals()
	if !ok {
		return trade.Token{}, fmt.Errorf("the vault once swapped %s, which no longer gives its decimals", address)
	}
	name, plain := symbol.Symbol()
	taken := slices.ContainsFunc(v.assets(), func(a *asset) bool { return a.Symbol == name })
	for _, token := range resolved {
		taken = taken || token.Symbol == name
	}
	if taken || !plain {
		name = address.Hex()[:10]
	}
	return trade.Token{Currency: trade.Currency{Symbol: name, Decimals: places}, Address: address}, nil
}
