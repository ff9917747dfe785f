package live

import (
	"context"
	"errors"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// countToken sets a token's balance at a place. position is the second vault's count there, or nil.
// A count below both the books' position and the balance means that the owner withdrew down to it,
// and then deposited tokens of their own.
func (v *Venue) countToken(
	ctx context.Context, look *trade.ChainState, at sighting, token trade.Token, balance trade.Amount,
	position *trade.Amount,
) error {
	p := v.books.State().Position(token)
	if p == nil || position == nil || position.Cmp(p.Quantity.Min(balance)) >= 0 {
		return v.count(ctx, look, at, token, balance)
	}
	transfers := v.nameTransfers(ctx, token, at.Place, balance)
	return errors.Join(v.bookTransfers(look, at, token, *position, transfers),
		v.bookTransfers(look, at, token, balance, transfers))
}

// countSeen is countToken at a chain state.
func (v *Venue) countSeen(ctx context.Context, look *trade.ChainState, t *trade.TokenState) error {
	if t.Position == nil {
		return v.count(ctx, look, sightingOf(look, t), t.Token, t.Balance)
	}
	return v.countToken(ctx, look, sightingOf(look, t), t.Token, t.Balance, &t.Position.Amount)
}

// recount gives a stop to whatever the vault counts and the books' position lacks. That takes a reorg
// which mined a swap again for another amount, in a block that no node has any more. Dust that was
// written off stays in the vault's count, and is left to go with the next exit.
func (v *Venue) recount(look *trade.ChainState, t *trade.TokenState) error {
	if t.Position == nil || t.BalanceUnknown || !t.Trusted() {
		return nil
	}
	state, lacking := v.books.State(), t.Position.Amount
	if p := state.Position(t.Token); p != nil {
		lacking = lacking.Sub(p.Quantity)
	}
	if lacking.Float()*t.Price*look.BaseUSD.Float() < 2*books.DustUSD {
		return nil
	}
	return v.books.Apply(&books.Recounted{
		Place: look.Place, Token: t.Token, More: lacking, Price: t.Price, Head: t.Head, Rate: state.Rate(look),
	})
}
