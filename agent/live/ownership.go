package live

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"zqagent/chain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// unseenChangeBps is how far a balance may differ from the last one known before
// the agent asks what happened in between.
const unseenChangeBps = 100

// countToken sets a token's balance at a place. The owner may have withdrawn the
// position since the last balance known, and then deposited tokens of their own,
// which must never be sold. soldNext is set when the agent itself sells at that
// place, which shows that the position was still there.
func (v *Venue) countToken(
	ctx context.Context, look *trade.ChainState, at sighting, token trade.Token, balance trade.Amount, soldNext bool,
) error {
	state := v.books.State()
	p, known := state.Positions[token.Symbol], state.Holding(token.Currency)
	margin := known.MulBpsDown(unseenChangeBps)
	nearlySame := balance.Cmp(known.Sub(margin)) >= 0 && balance.Cmp(known.Add(margin)) <= 0
	if p == nil || look.History == nil || balance.IsZero() || nearlySame {
		return v.count(ctx, look, at, token, balance)
	}
	transfers, explained := v.transfersTo(ctx, token, at.Place, balance)
	lowest, falling := lowestBalance(known, transfers)
	explained = explained && lowest.Sign() >= 0
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !explained && !soldNext && rebuilt(state, p):
		lowest, transfers, falling = token.Zero(), nil, 0
		v.alert("ownership "+token.Symbol, fmt.Sprintf(
			"the vault's history shows a position of %s, but its balance has gone from %s to %s since, "+
				"and no node's logs say how. Those tokens may be the owner's, so they are left alone "+
				"and have no stop-loss; zqagent vault sell sells them", p.Quantity, known, balance))
	case !explained || lowest.Cmp(p.Quantity) >= 0:
		lowest, falling = balance, len(transfers)
	}
	return errors.Join(
		v.bookTransfers(look, at, token, lowest, transfers[:falling]),
		v.bookTransfers(look, at, token, balance, transfers[falling:]))
}

// rebuilt reports whether a position is known only from the vault's history: this
// agent did not journal its buy, and has not yet seen it at the head of the chain.
func rebuilt(state *books.State, p *trade.Position) bool {
	return slices.ContainsFunc(state.Ledger.Entries, func(e books.Entry) bool {
		return e.Kind == books.KindFill && e.ID == p.ID && e.Sent == nil && e.Block > state.Reconciled.Block
	})
}

// lowestBalance returns the least that a balance was along some transfers, and how many of
// them led there.
func lowestBalance(balance trade.Amount, transfers []chain.Transfer) (lowest trade.Amount, after int) {
	lowest = balance
	for i, transfer := range transfers {
		if balance = balance.Add(transfer.Change); balance.Cmp(lowest) < 0 {
			lowest, after = balance, i+1
		}
	}
	return lowest, after
}
