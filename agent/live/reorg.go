package live

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// finalAfterSeconds is well past the finality of every preset chain. An older block
// is looked at once, and trading does not depend on a node's having it.
const finalAfterSeconds = 60 * 60

var errHeadMoved = errors.New("the chain was reorganised while it was being read")

func isOld(look *trade.ChainState, place trade.Place) bool {
	return look.Time-place.Time > finalAfterSeconds
}

// anchor is the latest place that the books rest on. If its block is still on
// the chain, so is that of every other entry.
func anchor(ledger *books.Ledger) trade.Place {
	latest := ledger.Floor
	for i := range ledger.Entries {
		if place := ledger.Entries[i].Place; place.Block >= latest.Block {
			latest = place
		}
	}
	return latest
}

// canonical reports, for each place, whether it is on the observed chain.
func (v *Venue) canonical(ctx context.Context, look *trade.ChainState, places []trade.Place) ([]bool, error) {
	numbers := []uint64{look.Block}
	for _, place := range places {
		numbers = append(numbers, place.Block)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	hashes := []common.Hash{look.BlockHash}
	if len(numbers) > 1 {
		var err error
		if hashes, err = v.node.BlockHashes(ctx, numbers); err != nil {
			return nil, err
		}
	}
	holds := func(place trade.Place) bool {
		i, _ := slices.BinarySearch(numbers, place.Block)
		return hashes[i] == place.BlockHash
	}
	if !holds(look.Place) {
		return nil, errHeadMoved
	}
	verdicts := make([]bool, len(places))
	for i, place := range places {
		verdicts[i] = holds(place)
	}
	return verdicts, nil
}

// canonicalOrPruned is canonical where a block that the node has pruned counts as
// being on its chain. checkHeads finds the swaps of one that was not.
func (v *Venue) canonicalOrPruned(ctx context.Context, look *trade.ChainState, places []trade.Place) ([]bool, error) {
	held, err := v.canonical(ctx, look, places)
	if !errors.Is(err, rpc.ErrPruned) {
		return held, err
	}
	held = make([]bool, len(places))
	for i := range places {
		one, err := v.canonical(ctx, look, places[i:i+1])
		if err != nil && !errors.Is(err, rpc.ErrPruned) {
			return nil, err
		}
		held[i] = err != nil || one[0]
	}
	return held, nil
}

// undoReorg takes back the first entry whose block is gone, and all after it.
func (v *Venue) undoReorg(ctx context.Context, look *trade.ChainState) error {
	ledger := &v.books.State().Ledger
	latest := anchor(ledger)
	if len(ledger.Entries) == 0 && ledger.Floor.Block == 0 || latest == v.final && latest.Block > 0 {
		return nil
	}
	held, err := v.canonical(ctx, look, []trade.Place{latest})
	old := isOld(look, latest) && len(ledger.Provisional()) == 0
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, rpc.ErrPruned), old && (err != nil || held[0]): // nodes have many ways to refuse an old block
		v.final = latest
		return nil //nolint:nilerr // Only the vault's heads can still speak against it.
	case err != nil || held[0]:
		return err
	}
	places := make([]trade.Place, 0, len(ledger.Entries)+1)
	for i := range ledger.Entries {
		places = append(places, ledger.Entries[i].Place)
	}
	if ledger.Floor.Block > 0 {
		places = append(places, ledger.Floor)
	}
	if held, err = v.canonicalOrPruned(ctx, look, places); err != nil {
		return err
	}
	kept := 0
	if ledger.Floor.Block > 0 && !held[len(held)-1] {
		// If a later entry stands, the floor's block was replaced before that was booked, and taken
		// on trust. That entry must stay, for the books to rest on.
		for kept < len(ledger.Entries) && (!held[kept] || places[kept].Block < ledger.Floor.Block) {
			kept++
		}
		if kept == len(ledger.Entries) {
			return fmt.Errorf("block %d, which the books rest on, is not on this node's chain, "+
				"and that is further back than they can be undone; check rpc_url, "+
				"or stop the agent and restore an earlier snapshot (zqagent snapshot list)", ledger.Floor.Block)
		}
	}
	for kept < len(ledger.Entries) && held[kept] {
		kept++
	}
	switch {
	case kept == len(ledger.Entries):
		return errHeadMoved
	case ledger.Entries[kept].Confirmed:
		v.warn(fmt.Sprintf("a reorg removed block %d, which counted as confirmed; "+
			"the books were taken back to it and caught up from the chain. Raise chain.confirm_after, "+
			"or chain.confirmations",
			places[kept].Block))
	}
	return v.books.Apply(&books.Undone{Entries: len(ledger.Entries) - kept})
}
