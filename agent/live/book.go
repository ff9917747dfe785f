package live

import (
	"cmp"
	"context"
	"math"
	"slices"

	"zqagent/internal/lists"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

func (v *Venue) book(ctx context.Context, look *trade.ChainState, outcomes []outcome) error {
	// Swaps of one transaction come from the history, already in order.
	slices.SortStableFunc(outcomes, func(a, b outcome) int {
		return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.TxIndex, b.TxIndex))
	})
	places := make([]trade.Place, len(outcomes))
	for i := range outcomes {
		places[i] = outcomes[i].Place
	}
	held, err := v.canonical(ctx, look, places)
	if err != nil {
		return err
	}
	if slices.Contains(held, false) {
		return errHeadMoved
	}
	if err := v.checkHeads(look, outcomes); err != nil {
		return err
	}
	for i := range outcomes {
		if o := &outcomes[i]; o.fill != nil {
			err = v.bookFill(ctx, look, o)
		} else {
			err = v.burn(look, o, burnNote(o))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func burnNote(o *outcome) string {
	switch order := o.sent.Order; {
	case order == nil:
		return "cancelled"
	case !o.reverted && order.Action == trade.Lend:
		return "lent " + order.AmountIn.String()
	case !o.reverted && order.Action == trade.Redeem:
		return "redeemed " + order.AmountIn.String()
	case !o.reverted:
		return "already booked as a swap"
	case o.Time > order.Deadline:
		return "mined after its deadline, and reverted"
	}
	return "reverted"
}

func (v *Venue) burn(look *trade.ChainState, o *outcome, note string) error {
	state := v.books.State()
	rate := state.Rate(look)
	return v.books.Apply(&books.Burnt{
		Place: o.Place, Sent: *o.sent, Gas: o.gas, GasCost: state.GasCost(o.gas, look.EtherUSD, rate), Rate: rate,
		Reverted: o.reverted, Note: note,
	})
}

// bookFill books a swap, after the transfers that must have come before it.
func (v *Venue) bookFill(ctx context.Context, look *trade.ChainState, o *outcome) error {
	state := v.books.State()
	if held, found := state.Namesake(o.fill.Token); found && held.Address == o.fill.Token.Address {
		rename(o.fill, held)
	}
	at := sighting{Place: o.Place, tokenUSD: o.fill.TokenUSD, baseUSD: o.fill.BaseUSD}
	if p := state.Positions[o.fill.Token.Symbol]; p != nil && o.fill.Link == nil {
		if held, known := o.sent.HeldBefore(o.fill); known && held.Cmp(p.Quantity) < 0 {
			if err := v.count(ctx, look, at, p.Token, held); err != nil {
				return err
			}
		}
	}
	if err := v.addInterest(o.fill); err != nil {
		return err
	}
	if o.fill.Adopted {
		// The real transfers come first, and leave the balances that the vault recorded.
		if err := v.countBefore(ctx, look, at, o.fill, o.fill.Link.TokenBalance, o.fill.Link.BaseBalance); err != nil {
			return err
		}
		at.note = adoptionNote
	}
	token, base := state.BalancesBefore(o.fill)
	if err := v.countBefore(ctx, look, at, o.fill, token, base); err != nil {
		return err
	}
	if o.fill.Action == trade.Buy { // in a rebuilt history, dust may still look like a position
		if err := v.writeOffDust(look, o.Place, o.fill.Token, o.fill.TokenUSD.Float()); err != nil {
			return err
		}
	}
	var order *trade.Order
	if o.sent != nil {
		order = o.sent.Order
	}
	filled := state.Price(o.fill, order, look)
	filled.Sent = o.sent
	if o.fill.Adopted && filled.Reference == 0 { // the owner stated neither a cost nor a price
		seen, _ := lists.Find(look.Tokens, func(t trade.TokenState) bool { return t.Token == o.fill.Token })
		filled.Reference = cmp.Or(seen.ExitPrice(), math.SmallestNonzeroFloat32)
	}
	return v.books.Apply(filled)
}

// countBefore sets the balances that a fill found.
func (v *Venue) countBefore(
	ctx context.Context, look *trade.ChainState, at sighting, fill *trade.Fill, token, base trade.Amount,
) error {
	var position *trade.Amount
	if fill.Link != nil {
		position = fill.Link.PositionBefore
	}
	if err := v.countToken(ctx, look, at, fill.Token, token, position); err != nil {
		return err
	}
	return v.count(ctx, look, sighting{Place: at.Place, note: at.note}, v.books.State().Identity.Base, base)
}

// rename gives a swap the symbol that its token's position has.
func rename(fill *trade.Fill, held trade.Token) {
	fill.Token, fill.Quantity = held, held.Units(fill.Quantity.Units())
	if fill.Link != nil {
		fill.Link.TokenBalance = held.Units(fill.Link.TokenBalance.Units())
		if before := fill.Link.PositionBefore; before != nil {
			*before = held.Units(before.Units())
		}
	}
}
