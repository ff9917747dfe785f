package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain"
	"zqagent/internal/books"
	"zqagent/trade"
)

var errHeadMoved = errors.New("the chain was reorganised while it was being read")

// Sync implements agent.Venue. Start-up is no special case: every cycle takes
// back what a reorg removed, books what was mined since, calls the rest of any
// change in balance a transfer, and confirms what is deep enough.
func (v *Venue) Sync(ctx context.Context) (*trade.Look, error) {
	look, err := v.sync(ctx)
	if errors.Is(err, chain.ErrNodeBehind) {
		v.opts.Lagging()
	}
	return look, err
}

func (v *Venue) sync(ctx context.Context) (*trade.Look, error) {
	look, err := v.node.Observe(ctx)
	if err != nil {
		return nil, err
	}
	if known := max(v.highest, anchor(&v.books.State().Ledger).Block); look.Block < known {
		return nil, fmt.Errorf("%w: it is at block %d, and block %d has been seen", chain.ErrNodeBehind, look.Block, known)
	}
	if err := v.undoReorg(ctx, look); err != nil {
		return nil, err
	}
	v.watchNonce(look)
	v.assumeBalances(look)
	explained, err := v.settle(ctx, look)
	if err != nil {
		return nil, err
	}
	if explained {
		if err := v.countBalances(ctx, look); err != nil {
			return nil, err
		}
	}
	v.assumeBalances(look)
	v.highest = look.Block
	return look, v.confirm(look)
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

// canonical reports, for each place, whether it is on the same chain as the look.
func (v *Venue) canonical(ctx context.Context, look *trade.Look, places []trade.Place) ([]bool, error) {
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

// undoReorg takes back the first entry whose block is gone, and all after it.
func (v *Venue) undoReorg(ctx context.Context, look *trade.Look) error {
	ledger := &v.books.State().Ledger
	if len(ledger.Entries) == 0 && ledger.Floor.Block == 0 {
		return nil
	}
	held, err := v.canonical(ctx, look, []trade.Place{anchor(ledger)})
	if err != nil || held[0] {
		return err
	}
	places := make([]trade.Place, 0, len(ledger.Entries)+1)
	for i := range ledger.Entries {
		places = append(places, ledger.Entries[i].Place)
	}
	if ledger.Floor.Block > 0 {
		places = append(places, ledger.Floor)
	}
	if held, err = v.canonical(ctx, look, places); err != nil {
		return err
	}
	first := slices.Index(held, false)
	switch {
	case first < 0:
		return errHeadMoved
	case ledger.Floor.Block > 0 && !held[len(held)-1]:
		return fmt.Errorf("block %d, which the books rest on, is not on this node's chain, and that is further back than they can be undone; "+
			"check rpc_url, or stop the agent and restore an earlier snapshot (zqagent snapshot list)", ledger.Floor.Block)
	case ledger.Entries[first].Confirmed:
		v.warn(fmt.Sprintf("a reorg removed block %d, which counted as confirmed; the books were taken back to it and caught up from the chain. Raise chain.confirmations",
			places[first].Block))
	}
	return v.books.Apply(&books.Undone{Entries: len(ledger.Entries) - first})
}

// watchNonce notices transactions that this agent did not sign.
func (v *Venue) watchNonce(look *trade.Look) {
	first, last := v.nonce, look.Account.Nonce
	v.nonce = last
	if last != first {
		clear(v.untaken)
	}
	if v.highest == 0 || last <= first {
		return
	}
	own := uint64(0)
	for _, f := range v.books.State().Journal {
		if f.From == v.opts.Account && f.Nonce >= first && f.Nonce < last {
			own++
		}
	}
	if own < last-first && v.books.State().Status.Block == v.highest {
		v.warn("the agent's key sent a transaction that is not in the journal; if that was not you, the owner should run zqagent vault revoke")
	}
}

// assumeBalances takes the books' word for the tokens that gave no balance.
func (v *Venue) assumeBalances(look *trade.Look) {
	for i := range look.Tokens {
		if t := &look.Tokens[i]; t.BalanceUnknown {
			t.Balance = v.books.State().Holding(t.Token.Currency)
		}
	}
}

// countBalances books every change of balance that no swap explains.
func (v *Venue) countBalances(ctx context.Context, look *trade.Look) error {
	state := v.books.State()
	err := v.count(look, look.Place, state.Identity.Base, look.Base)
	for i := range look.Tokens {
		if t := &look.Tokens[i]; !t.BalanceUnknown {
			err = errors.Join(err, v.count(look, look.Place, t.Token, t.Balance))
		}
	}
	// A position in a token that is no longer configured still ends with its balance.
	for _, symbol := range slices.Sorted(maps.Keys(state.Positions)) {
		token := state.Positions[symbol].Token
		if slices.ContainsFunc(look.Tokens, func(t trade.TokenLook) bool { return t.Token == token }) {
			continue
		}
		if balance, unknown := v.node.Balance(ctx, look, token); unknown == nil {
			err = errors.Join(err, v.count(look, look.Place, token, balance))
		}
	}
	return err
}

func (v *Venue) count(look *trade.Look, at trade.Place, token trade.Token, balance trade.Amount) error {
	state := v.books.State()
	if state.Holding(token.Currency).Cmp(balance) == 0 {
		return nil
	}
	return v.books.Apply(&books.Counted{Place: at, Token: token, Balance: balance, Rate: state.Rate(look)})
}

// confirm settles the entries that are deep enough. This cycle has already
// found each of them on the look's chain.
func (v *Venue) confirm(look *trade.Look) error {
	provisional := v.books.State().Ledger.Provisional()
	deep := 0
	for deep < len(provisional) && provisional[deep].Block+v.opts.Confirmations <= look.Block {
		deep++
	}
	if deep == 0 {
		return nil
	}
	return v.books.Apply(&books.Confirmed{Entries: deep})
}
