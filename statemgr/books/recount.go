package books

import (
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/trade"
)

// Recounted raises a position to the vault's own count, from tokens that the books took for the
// owner's. They join it at the market's price, so that they bring no profit with them.
type Recounted struct {
	trade.Place
	Token trade.Token  `json:"token"`
	More  trade.Amount `json:"more"`
	Price float64      `json:"price"`
	Head  common.Hash  `json:"head"`
	Rate  trade.Amount `json:"base_rate_usd"`
}

func (r *Recounted) reduce(s *State, out *Commit) error {
	before, none := s.positionCopy(r.Token.Symbol), s.Identity.Base.Zero()
	p := trade.Position{
		ID: r.Head, Token: r.Token, Entry: trade.Entry{OpenedAt: r.Time, Reference: r.Price, Peak: r.Price},
		Quantity: r.Token.Zero(), Cost: none, Spent: none, Proceeds: none, GasCost: none, Head: r.Head,
	}
	if before != nil {
		p = *before
	}
	held := s.Holding(r.Token.Currency)
	fits := p.Token == r.Token && r.More.Currency() == r.Token.Currency && p.Quantity.Add(r.More).Cmp(held) <= 0
	if !fits || r.More.Sign() <= 0 || !(r.Price > 0) || !finite(r.Price) || !nonNegative(trade.USD, r.Rate) {
		return fmt.Errorf("%s cannot join the position", r.More)
	}
	p.Quantity, p.Cost = p.Quantity.Add(r.More), p.Cost.Add(s.Identity.Base.Approximate(r.More.Float()*r.Price))
	p.Unscored, s.Equity.Valued = true, false
	s.setPosition(r.Token.Symbol, &p)
	e := Entry{Kind: KindTransfer, Rate: r.Rate, Before: before, Note: recountedNote, Fill: trade.Fill{
		Place: r.Place, Token: r.Token, Quantity: r.Token.Zero(), Link: &trade.Link{TokenBalance: held},
	}}
	e.TxHash = common.Hash{}
	s.book(&e, out)
	out.changed |= chPositions | chEquity
	return nil
}

const recountedNote = "recounted by the vault"
