package books

import (
	"fmt"

	"zqagent/trade"
)

// Movement is a confirmed entry that is no trade: a deposit, a withdrawal, a swap of
// the owner's own tokens, a write-off, gas that bought nothing, or a day's interest.
type Movement struct {
	Entry
	// FillsBefore places it among the trades of its block.
	FillsBefore int `json:"fills_before"`
}

// Movements returns those that a commit confirms.
func (c *Commit) Movements() []Movement { return c.movements }

// MovementKey names an entry that is no trade, so that it is recorded once.
func (e *Entry) MovementKey() string {
	switch e.Kind {
	case KindBurn:
		return fmt.Sprintf("%s/%d", e.Sent.From, e.Sent.Nonce)
	case KindFill:
		return e.Key()
	case KindInterest:
		return fmt.Sprintf("interest/%d", e.Time/secondsPerDay)
	}
	return fmt.Sprintf("%s/%d/%s", e.BlockHash, e.TxIndex, e.Quantity)
}

// Changes returns what an entry did to the vault's balance of its token, and of the base.
func (e *Entry) Changes() (token, base trade.Amount) {
	switch e.Kind {
	case KindFill:
		return moves(&e.Fill)
	case KindTransfer, KindInterest:
		return e.Quantity, trade.Amount{}
	}
	return trade.Amount{}, trade.Amount{}
}

// Profit returns what an entry adds to the totals, in the base and in dollars.
func (e *Entry) Profit() (base, dollars trade.Amount) {
	if e.Closed != nil {
		return e.Closed.Profit, e.Closed.ProfitUSD
	}
	loss := e.looseGas().Neg()
	return loss, dollarsDown(loss, e.Rate)
}
