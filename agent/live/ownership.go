package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/books"
	"zqagent/trade"
)

// unseenChangeBps is how far a balance may differ from the last one known before
// the agent asks what happened in between.
const unseenChangeBps = 100

// countToken sets a token's balance at a place. The owner may have withdrawn the
// position since the last balance known, and then deposited tokens of their own,
// which must never be sold. soldNext is set when the agent itself sells at that
// place, which shows that the position was still there.
func (v *Venue) countToken(ctx context.Context, look *trade.Look, at trade.Place, token trade.Token, balance trade.Amount, soldNext bool) error {
	state := v.books.State()
	p, known := state.Positions[token.Symbol], state.Holding(token.Currency)
	margin := known.MulBpsDown(unseenChangeBps)
	if p == nil || look.History == nil || balance.IsZero() || balance.Cmp(known.Sub(margin)) >= 0 && balance.Cmp(known.Add(margin)) <= 0 {
		return v.count(look, at, token, balance)
	}
	lowest, explained := v.lowestBalance(ctx, token, lastKnown(state, token), at, known, balance)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !explained && !soldNext && rebuilt(state, p):
		lowest = token.Zero()
		v.alert("ownership "+token.Symbol, fmt.Sprintf(
			"the vault's history shows a position of %s, but its balance has gone from %s to %s since, and no node's logs say how. "+
				"Those tokens may be the owner's, so they are left alone and have no stop-loss; zqagent vault sell sells them", p.Quantity, known, balance))
	case !explained || lowest.Cmp(p.Quantity) >= 0:
		lowest = balance
	}
	return errors.Join(v.count(look, at, token, lowest), v.count(look, at, token, balance))
}

// rebuilt reports whether a position is known only from the vault's history: this
// agent did not journal its buy, and has not yet seen it at the head of the chain.
func rebuilt(state *books.State, p *trade.Position) bool {
	return slices.ContainsFunc(state.Ledger.Entries, func(e books.Entry) bool {
		return e.Kind == books.KindFill && e.ID == p.ID && e.Sent == nil && e.Block > state.Reconciled.Block
	})
}

// lastKnown is the place as of which the books have a token's balance.
func lastKnown(state *books.State, token trade.Token) trade.Place {
	place := trade.Place{Block: state.Reconciled.Block}
	for i := range state.Ledger.Entries {
		if e := &state.Ledger.Entries[i]; e.Kind != books.KindBurn && e.Token == token && e.Block > state.Reconciled.Block {
			place = e.Place
		}
	}
	return place
}

// comparePlaces orders two places. One without a transaction is its block's end.
func comparePlaces(a, b trade.Place) int {
	index := func(p trade.Place) uint {
		if p.TxHash == (common.Hash{}) {
			return math.MaxUint
		}
		return p.TxIndex
	}
	return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(index(a), index(b)))
}

// lowestBalance follows the token's Transfer logs from one place to another. It
// reports false unless they lead from the first balance to the last.
func (v *Venue) lowestBalance(ctx context.Context, token trade.Token, from, to trade.Place, first, last trade.Amount) (trade.Amount, bool) {
	reader, ok := v.node.(transferReader)
	if !ok || from.Block == 0 || from.Block > to.Block {
		return last, false
	}
	transfers, err := reader.Transfers(ctx, token, from.Block, to.Block)
	balance, lowest := first, first
	for _, transfer := range transfers {
		if comparePlaces(from, transfer.Place) < 0 && comparePlaces(transfer.Place, to) < 0 {
			balance = balance.Add(transfer.Change)
			lowest = lowest.Min(balance)
		}
	}
	return lowest, err == nil && balance.Cmp(last) == 0 && lowest.Sign() >= 0
}
