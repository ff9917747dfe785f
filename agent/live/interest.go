package live

import (
	"context"
	"errors"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// assumeSavings takes it that a lender which gives no answer has paid no more interest.
func (v *Venue) assumeSavings(look *trade.ChainState) {
	if s := look.Savings; s != nil && s.Unknown {
		if look.Lent = s.Principal.Add(v.books.State().Performance.Interest.Total); look.Lent.Sign() < 0 {
			look.Lent = s.Plain.Currency().Zero()
		}
		look.Base = s.Plain.Add(look.Lent)
	}
}

// countBase splits the change in the base into interest and transfers. A gain of interest is
// booked first and a loss last, so that the balance never falls below zero in between.
func (v *Venue) countBase(ctx context.Context, look *trade.ChainState) error {
	state, at := v.books.State(), sighting{Place: look.Place}
	base, earned := state.Identity.Base, state.Identity.Base.Zero()
	if look.Savings != nil {
		earned = look.Lent.Sub(look.Savings.Principal).Sub(state.Performance.Interest.Total)
	}
	if earned.Sign() < 0 {
		return errors.Join(v.count(ctx, look, at, base, look.Base.Sub(earned)), v.accrue(look.Place, earned))
	}
	return errors.Join(v.accrue(look.Place, earned), v.count(ctx, look, at, base, look.Base))
}

// addInterest completes the base's balance in the vault's record of a swap. If the swap has
// spent interest that the books lack, that much is booked first.
func (v *Venue) addInterest(fill *trade.Fill) error {
	if fill.Link == nil {
		return nil
	}
	link := fill.Link
	link.BaseBalance = link.BaseBalance.Add(v.books.State().Performance.Interest.Total)
	lowest := link.BaseBalance
	if fill.Action == trade.Sell {
		lowest = lowest.Sub(fill.Value)
	}
	if lowest.Sign() >= 0 {
		return nil
	}
	link.BaseBalance = link.BaseBalance.Sub(lowest)
	return v.accrue(fill.Place, lowest.Neg())
}

func (v *Venue) accrue(at trade.Place, earned trade.Amount) error {
	if earned.IsZero() {
		return nil
	}
	return v.books.Apply(&books.Accrued{Place: at, Amount: earned})
}
