package paper

import (
	"cmp"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// lending returns the terms at a chain state, and the part of the wallet that earns.
func (v *Venue) lending(look *trade.ChainState) (terms trade.Lending, lent float64) {
	state := v.books.State()
	cash := state.Holding(state.Identity.Base.Currency).Float()
	equity := cash
	for i := range look.Tokens {
		if p := state.Position(look.Tokens[i].Token); p != nil {
			equity += p.Quantity.Float() * cmp.Or(look.Tokens[i].Price, p.Reference)
		}
	}
	terms = trade.Lending{RatePct: look.LendingPct, BufferPct: v.BufferPct}
	return terms, terms.Lent(cash, equity)
}

// lend shows what is lent, and books its interest once in each period.
func (v *Venue) lend(look *trade.ChainState) (err error) {
	state := v.books.State()
	if look.LendingPct == 0 && state.Performance.Interest.Place.Time == 0 {
		return nil // it has never lent
	}
	if last := state.Performance.Interest.Place.Time; look.Time/v.InterestPeriod > last/v.InterestPeriod {
		err = v.Accrue(look)
	}
	if look.LendingPct > 0 {
		_, lent := v.lending(look)
		look.Lent = state.Identity.Base.Approximate(lent)
	}
	return err
}

// Unbooked is the interest that has been earned since it was last booked.
func (v *Venue) Unbooked(look *trade.ChainState) float64 {
	last := v.books.State().Performance.Interest.Place.Time
	if last == 0 || look.Time <= last || !(look.LendingPct > 0) {
		return 0
	}
	terms, lent := v.lending(look)
	return lent * terms.Yield(look.Time-last)
}

// Accrue books that interest. It precedes every fill, so the cash has not changed since the last
// time. Once begun it goes on at a rate of 0 too, so that a later rate is not paid for that time.
func (v *Venue) Accrue(look *trade.ChainState) error {
	state := v.books.State()
	if last := state.Performance.Interest.Place.Time; look.Time <= last || last == 0 && !(look.LendingPct > 0) {
		return nil
	}
	return v.books.Apply(&books.Accrued{Place: look.Place, Amount: state.Identity.Base.Approximate(v.Unbooked(look))})
}
