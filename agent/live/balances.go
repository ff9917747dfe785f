package live

import (
	"context"
	"errors"
	"maps"
	"slices"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// assumeBalances takes the books' word for the tokens that gave no balance.
func (v *Venue) assumeBalances(look *trade.ChainState) {
	v.assumeSavings(look)
	for i := range look.Tokens {
		if t := &look.Tokens[i]; t.BalanceUnknown {
			t.Balance = v.books.State().Holding(t.Token.Currency)
		}
	}
}

// countBalances books every change of balance that no swap explains.
func (v *Venue) countBalances(ctx context.Context, look *trade.ChainState) error {
	state := v.books.State()
	err := v.countBase(ctx, look)
	for i := range look.Tokens {
		t := &look.Tokens[i]
		if _, clashes := state.Namesake(t.Token); clashes {
			continue // the position's own token is counted below
		}
		if !t.BalanceUnknown {
			err = errors.Join(err, v.countSeen(ctx, look, t), v.recount(look, t))
		}
		// The pool must agree, so that a feed gone wrong cannot write a real position off.
		if t.Stale == "" && look.OffPeg == "" && t.Price > 0 && !v.Busy(look, t.Token.Symbol) {
			err = errors.Join(err, v.writeOffDust(look, look.Place, t.Token,
				max(t.Price, t.PoolPrice, t.SpotPrice)*look.BaseUSD.Float()))
		}
	}
	// A position in a token that is no longer configured still ends with its balance.
	for _, symbol := range slices.Sorted(maps.Keys(state.Positions)) {
		token := state.Positions[symbol].Token
		if slices.ContainsFunc(look.Tokens, func(t trade.TokenState) bool { return t.Token == token }) {
			continue
		}
		if balance, unknown := v.node.Balance(ctx, look, token); unknown == nil {
			err = errors.Join(err, v.count(ctx, look, sighting{Place: look.Place}, token, balance))
		}
	}
	return err
}

// countUnswapped books the transfers of each held token whose head shows that it has not
// been swapped. That needs no history, and keeps a withdrawn position from being
// taken for a later deposit.
func (v *Venue) countUnswapped(ctx context.Context, look *trade.ChainState) (err error) {
	for i := range look.Tokens {
		t := &look.Tokens[i]
		if p := v.books.State().Position(t.Token); p != nil && p.Head == t.Head && !t.BalanceUnknown {
			err = errors.Join(err, v.countSeen(ctx, look, t))
		}
	}
	return err
}

// count sets a token's balance at a place, and names the transactions that changed it if it can.
func (v *Venue) count(
	ctx context.Context, look *trade.ChainState, at sighting, token trade.Token, balance trade.Amount,
) error {
	if v.books.State().Holding(token.Currency).Cmp(balance) == 0 {
		return nil
	}
	if at.note != "" {
		return v.bookTransfers(look, at, token, balance, nil)
	}
	return v.bookTransfers(look, at, token, balance, v.nameTransfers(ctx, token, at.Place, balance))
}

// writeOffDust closes a position that is worth too little to be sold. A price of 0 is not known.
func (v *Venue) writeOffDust(look *trade.ChainState, at trade.Place, token trade.Token, priceUSD float64) error {
	state := v.books.State()
	if p := state.Positions[token.Symbol]; p == nil || priceUSD <= 0 || p.Quantity.Float()*priceUSD >= books.DustUSD {
		return nil
	}
	return v.books.Apply(&books.WrittenOff{Place: at, Symbol: token.Symbol, Rate: state.Rate(look)})
}
