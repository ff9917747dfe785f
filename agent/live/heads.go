package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/agent/risk"
	"zqagent/chain/rpc"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// A node that has pruned a block cannot say whether a reorg replaced it first. The
// vault can: it counts its swaps, and a token's head is a hash of all of that token's.
var errOtherSwaps = errors.New("the books hold a swap that the vault does not")

// bookedHeads returns the head that the books' last swap of each token left, where they still know
// it.
func bookedHeads(state *books.State) map[common.Address]common.Hash {
	heads := map[common.Address]common.Hash{}
	for _, p := range state.Positions {
		if p.Head != (common.Hash{}) {
			heads[p.Token.Address] = p.Head
		}
	}
	for i := range state.Ledger.Entries {
		if e := &state.Ledger.Entries[i]; isLinkedFill(e) {
			heads[e.Token.Address] = e.Link.Head
		}
	}
	return heads
}

func isLinkedFill(e *books.Entry) bool { return e.Kind == books.KindFill && e.Link != nil }

// checkHeads makes sure that the outcomes, in order, lead from the books' heads to the vault's.
func (v *Venue) checkHeads(look *trade.ChainState, outcomes []outcome) error {
	if look.History == nil {
		return nil
	}
	heads := bookedHeads(v.books.State())
	for i := range outcomes {
		if fill := outcomes[i].fill; fill != nil {
			if head, known := heads[fill.Token.Address]; known && risk.NextHead(head, fill.ID) != fill.Link.Head {
				return fmt.Errorf("%w: its swap %d does not follow their last of %s", errOtherSwaps,
					fill.Link.Sequence, fill.Token.Symbol)
			}
			heads[fill.Token.Address] = fill.Link.Head
		}
	}
	for i := range look.Tokens {
		seen := &look.Tokens[i]
		if head, known := heads[seen.Token.Address]; known && head != seen.Head {
			return fmt.Errorf("%w: its last swap of %s is another", errOtherSwaps, seen.Token.Symbol)
		}
	}
	return nil
}

// undoLastSwap answers a difference between the books' swaps and the vault's. A reorg removes the
// newest blocks, so the last swap is usually one that is gone. But a swap of another token may have
// been booked on top of it, while its own token's head was not being read.
func (v *Venue) undoLastSwap(ctx context.Context, look *trade.ChainState, difference error) error {
	ledger := &v.books.State().Ledger
	entries, stands := ledger.Entries, error(nil)
	for i := range slices.Backward(entries) {
		if !isLinkedFill(&entries[i]) {
			continue
		}
		place := entries[i].Place
		switch held, err := v.canonical(ctx, look, []trade.Place{place}); {
		case err == nil && held[0]:
			stands = fmt.Errorf("%w: it has block %d, and yet %s", rpc.ErrNodeBehind, place.Block, difference.Error())
			if look.History.Swaps < ledger.Swaps {
				return stands
			}
			continue
		case ctx.Err() != nil, err != nil && !errors.Is(err, rpc.ErrPruned) && !isOld(look, place):
			return cmp.Or(ctx.Err(), err)
		}
		v.warn(fmt.Sprintf("a reorg removed the swap of block %d, which the node no longer has; "+
			"the books were taken back to before it", place.Block))
		return v.books.Apply(&books.Undone{Entries: len(entries) - i})
	}
	if stands != nil {
		return stands
	}
	return fmt.Errorf("%w, further back than they can be undone; check rpc_url, "+
		"or stop the agent and restore an earlier snapshot (zqagent snapshot list)", difference)
}
