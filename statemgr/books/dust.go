package books

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/trade"
)

// DustUSD is the value below which a position is written off.
const DustUSD = 0.01

// WrittenOff closes a position that is worth too little to be sold. What is left
// of its cost is lost, and its tokens stay in the vault, as the owner's.
type WrittenOff struct {
	trade.Place
	Symbol string       `json:"symbol"`
	Rate   trade.Amount `json:"base_rate_usd"`
}

func (w *WrittenOff) reduce(s *State, out *Commit) error {
	before := s.positionCopy(w.Symbol)
	if before == nil || !nonNegative(trade.USD, w.Rate) {
		return fmt.Errorf("%s has no position to write off", w.Symbol)
	}
	e := Entry{Kind: KindTransfer, Rate: w.Rate, Before: before, Note: "written off", Fill: trade.Fill{
		Place: w.Place, Token: before.Token, Quantity: before.Token.Zero(),
		Link: &trade.Link{TokenBalance: s.Holding(before.Token.Currency)},
	}}
	e.TxHash = common.Hash{}
	lost := *before
	lost.Spent = lost.Spent.Add(lost.Cost)
	e.Closed = closeRoundTrip(&lost, trade.WrittenOff, &e)
	s.setPosition(w.Symbol, nil)
	s.book(&e, out)
	out.changed |= chPositions
	return nil
}
