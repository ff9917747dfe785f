package books

import (
	"fmt"

	"zqagent/trade"
)

// Interest is all that lending has earned, in the base. It is neither a transfer nor a trade:
// it is in the balance of the base, and in no profit, score or protection.
type Interest struct {
	Total trade.Amount `json:"total,omitzero"`
	// GasCost is what the moves to and from the lender have cost, in the base. Total is before that.
	GasCost trade.Amount `json:"gas_cost,omitzero"`
	// Place is how far it has been counted.
	Place trade.Place `json:"place"`
}

// Accrued books the interest that was earned up to a place, or with a negative amount lost.
//
// It is final at once, and no part of the ledger, so it can be booked at every cycle. What a
// reorg changes is set right by the next amount. Book it before any later entry, since a
// statement takes each entry's balance to include the interest before it.
type Accrued struct {
	trade.Place
	Amount trade.Amount `json:"amount"`
}

func (e *Accrued) reduce(s *State, out *Commit) error {
	base, interest := s.Identity.Base, &s.Performance.Interest
	if e.Amount.Currency() != base.Currency || s.Holding(base.Currency).Add(e.Amount).Sign() < 0 {
		return fmt.Errorf("interest of %s on a balance of %s is impossible", e.Amount, s.Holding(base.Currency))
	}
	if last := interest.Place; last.Time != 0 && e.Time/secondsPerDay > last.Time/secondsPerDay {
		out.movements = append(out.movements, Movement{s.InterestEntry(), s.Performance.Fills})
	}
	s.Holdings[base.Symbol], interest.Total = s.Holding(base.Currency).Add(e.Amount), interest.Total.Add(e.Amount)
	if e.Time >= interest.Place.Time {
		interest.Place = trade.Place{Block: e.Block, BlockHash: e.BlockHash, Time: e.Time}
	}
	out.changed |= chHoldings | chPerformance
	return nil
}

// InterestEntry returns the total so far, as the record keeps it for the end of each UTC day.
func (s *State) InterestEntry() Entry {
	interest := &s.Performance.Interest
	return Entry{
		Kind: KindInterest, Fill: trade.Fill{Place: interest.Place, Token: s.Identity.Base},
		InterestSoFar: interest.Total, Confirmed: true,
	}
}
