package risk

import (
	"cmp"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// NextHead is a token's head in our vault after one more swap.
func NextHead(head common.Hash, id trade.ID) common.Hash { return crypto.Keccak256Hash(head[:], id[:]) }

// Holding is what an exit may sell of a token.
type Holding struct {
	// Position is nil when there is nothing to sell.
	Position *trade.Position
	// Unexplained is set when swaps that the books lack have moved the token's head.
	Unexplained bool
}

// ExitID names the holding's exit at a head. The position's own exit id may have been used by
// now, if the head is unexplained or a reorg has put sales in another order. One made from the
// head cannot have been.
func (h Holding) ExitID(head common.Hash, ledger *books.Ledger) trade.ID {
	id := trade.ExitID(h.Position.ID, h.Position.Sales)
	used := func(e books.Entry) bool { return e.Kind == books.KindFill && e.Link != nil && e.ID == id }
	if h.Unexplained || slices.ContainsFunc(ledger.Entries, used) {
		return trade.ExitID(head, 0)
	}
	return id
}

// HeldUnreconciled is the holding while the books cannot be reconciled with our vault.
// The second vault says how large the position is. On the first, an exit sells at most the balance
// less the owner's known share, and nothing if the agent's own sale explains the head.
func HeldUnreconciled(state *books.State, seen *trade.TokenState) Holding {
	if seen.Position != nil {
		return heldByCount(state, seen)
	}
	known, owners := state.Positions[seen.Token.Symbol], state.Holding(seen.Token.Currency)
	if known != nil {
		owners = owners.Sub(known.Quantity)
		if seen.Head == known.Head { // only transfers, and a withdrawal takes the owner's tokens first
			return Holding{Position: atMost(known, seen.Balance)}
		}
	}
	held := heldAt(state, seen.Token, seen.Head)
	held.Position = atMost(held.Position, seen.Balance.Sub(owners))
	return held
}

// heldByCount gives the vault's count the stop of the last position that the agent knows of.
func heldByCount(state *books.State, seen *trade.TokenState) Holding {
	known := state.Positions[seen.Token.Symbol]
	last := cmp.Or(heldAt(state, seen.Token, seen.Head).Position, known)
	for _, buy := range state.PendingBuys() {
		if last == nil && buy.Token == seen.Token && buy.Head != seen.Head {
			last = afterOrder(nil, buy, buy.Deadline)
		}
	}
	if last == nil || seen.Position.Amount.IsZero() {
		return Holding{}
	}
	counted := *last
	counted.Quantity = seen.Position.Amount
	return Holding{Position: &counted, Unexplained: known == nil || known.Head != seen.Head}
}

// Untouched reports whether the books' position is surely the one that the vault holds.
func Untouched(state *books.State, seen *trade.TokenState) bool {
	known := state.Positions[seen.Token.Symbol]
	if known == nil {
		return false
	}
	if seen.Position == nil {
		return seen.Head == known.Head && seen.Balance.Cmp(state.Holding(seen.Token.Currency)) == 0
	}
	// An exit's own slices move the head, and must not end it.
	own := heldAt(state, seen.Token, seen.Head)
	return own.Position != nil && !own.Unexplained || seen.Position.LastBoughtAt(known.Head)
}

// heldAt follows the agent's own orders back from a head to the known position, and
// returns what they have made of it.
func heldAt(state *books.State, token trade.Token, head common.Hash) Holding {
	known := state.Positions[token.Symbol]
	switch {
	case known == nil:
	case head == known.Head:
		return Holding{Position: known}
	case head == NextHead(known.Head, trade.ExitID(known.ID, known.Sales)):
		return Holding{}
	}
	for _, pending := range state.Unsettled() {
		for _, attempt := range pending.Attempts {
			order := attempt.Order
			if order == nil || order.Token != token {
				continue
			}
			switch after := NextHead(order.Head, order.ID); {
			case head == after:
				held := heldAt(state, token, order.Head)
				// An exit sells all that the balance has left, which may be less than the books have.
				// Only one that was signed before the books caught up with its head can have left a rest.
				caughtUp := order.ID == trade.ExitID(order.Head, 0) && !held.Unexplained
				if order.Action == trade.Sell && !order.Partial && !caughtUp {
					return Holding{}
				}
				held.Position = afterOrder(held.Position, order, attempt.SignedAt/1000)
				return held
			case known != nil && order.Action == trade.Buy && head == NextHead(after, trade.ExitID(after, 0)):
				// A guard that has not seen this buy has sold what it knew of.
				return Holding{Position: heldAt(state, token, after).Position, Unexplained: true}
			}
		}
	}
	return Holding{Position: known, Unexplained: known != nil}
}

// afterOrder returns the least that is left of a position, or nil, once one of the
// agent's own orders has been mined.
func afterOrder(known *trade.Position, order *trade.Order, signedAt int64) *trade.Position {
	switch {
	case order.Action == trade.Buy && known == nil:
		entry := trade.Entry{OpenedAt: signedAt, Reference: order.Price, Peak: order.Price, Levels: order.Levels}
		return &trade.Position{
			ID: order.ID, Token: order.Token, Setup: order.Setup, Entry: entry, Quantity: order.MinOut,
		}
	case order.Action == trade.Buy:
		p := *known
		p.Quantity, p.StopPrice = p.Quantity.Add(order.MinOut), max(p.StopPrice, order.StopPrice)
		return &p
	case known != nil && order.AmountIn.Cmp(known.Quantity) < 0:
		p := *known
		p.Quantity, p.Sales = p.Quantity.Sub(order.AmountIn), p.Sales+1
		if order.ExitSlice {
			p.Exit.Reason = order.Reason
		}
		return &p
	}
	return nil
}

// atMost returns a copy of a position with at most a quantity, or nil if that leaves nothing.
func atMost(p *trade.Position, most trade.Amount) *trade.Position {
	if p == nil || p.Quantity.Min(most).Sign() <= 0 {
		return nil
	}
	kept := *p
	kept.Quantity = p.Quantity.Min(most)
	return &kept
}
