package books

import (
	"fmt"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// Describe says in one line, for a person, what an entry records.
func (e *Entry) Describe() string {
	switch {
	case e.Kind == KindBurn && e.Action.MovesSavings():
		return fmt.Sprintf("savings: %s, for %s of gas", e.Note, plain.Amount(e.GasCost))
	case e.Kind == KindBurn:
		return fmt.Sprintf("no swap: nonce %d was %s, for %s of gas", e.Sent.Nonce, e.Note, plain.Amount(e.GasCost))
	case e.Closed != nil && e.Closed.Reason == trade.WrittenOff:
		return fmt.Sprintf("wrote off %s, which is worth under a cent | profit %s",
			plain.Amount(e.Before.Quantity), plain.Gain(e.Closed.Profit))
	case e.Kind == KindTransfer && e.Note != "":
		return plain.Gain(e.Quantity) + ": " + e.Note
	case e.Adopted:
		return fmt.Sprintf("took over %s from the owner, at a stated cost of %s",
			plain.Amount(e.Quantity), plain.Amount(e.Value))
	case e.Kind == KindTransfer && e.Quantity.Sign() > 0:
		return "deposit of " + plain.Amount(e.Quantity)
	case e.Kind == KindTransfer && e.Before != nil:
		return "withdrawal of " + plain.Amount(e.Quantity.Neg()) + ", which shrinks the position"
	case e.Kind == KindTransfer:
		return "withdrawal of " + plain.Amount(e.Quantity.Neg())
	}
	verb := "bought"
	if e.Action == trade.Sell {
		verb = "sold"
	}
	line := fmt.Sprintf("%s %s for %s at %s, gas %s",
		verb, plain.Amount(e.Quantity), plain.Amount(e.Value), plain.Number(e.Price()), plain.Amount(e.GasCost))
	if !e.IsTrade() {
		return "someone else " + line
	}
	if e.ByHand {
		line += " | by hand"
	} else if e.Reason == trade.OwnerSale {
		line += " | by the vault's owner"
	}
	if s := e.Slice; s.Number > 0 && s.DecisionPrice > 0 {
		line += fmt.Sprintf(" | slice %d of the order %s, at a cost of %s%% against its price of %s",
			s.Number, plain.ShortID(s.Order), plain.Fixed(e.SliceCostPct(), 2), plain.Number(s.DecisionPrice))
	}
	if e.Action == trade.Sell && e.Closed == nil {
		line += " | part of the position, realized " + plain.Gain(e.Realized())
	}
	if trip := e.Closed; trip != nil {
		line += fmt.Sprintf(" | %s, profit %s (%+.2f%%)", trip.Reason, plain.Gain(trip.Profit), 100*trip.Return())
	}
	return line
}
