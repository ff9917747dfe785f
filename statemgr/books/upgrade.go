package books

import (
	"errors"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/lists"
	"zqagent/trade"
)

// Upgrade is how a vault took over the money and positions of its predecessor.
type Upgrade struct {
	Vault common.Address
	// Adoptions are the new vault's first swaps, one for each position.
	Adoptions []trade.Fill
	// Seen is a place after the move.
	Seen trade.Place
}

// UndoMove takes back the withdrawals as which a program that knows nothing of upgrades booked one.
func (s *State) UndoMove(u Upgrade, out *Commit) error {
	count := 0
	for _, e := range slices.Backward(s.Ledger.Entries) {
		if len(u.Adoptions) == 0 || e.Kind == KindFill || e.Block < u.Adoptions[0].Block {
			break
		}
		count++
	}
	if count == 0 {
		return nil
	}
	return s.Apply(out, &Undone{Entries: count})
}

// MoveTo makes the books of an upgraded vault those of its successor, just after the adoptions. These
// are no trades here, since the books have the buys behind them. What the books did with the old
// vault is final from now on, and out gets what the records lack of it.
func (s *State) MoveTo(u Upgrade, out *Commit) error {
	floor := s.Ledger.Floor
	for _, e := range s.Ledger.Entries {
		if e.Block >= floor.Block {
			floor = e.Place
		}
	}
	for _, pending := range s.Journal { // so that none passes for a stranger's
		if pending.From == s.Reconciled.Account {
			s.Reconciled.Nonce = max(s.Reconciled.Nonce, pending.Nonce+1)
		}
	}
	recorded := slices.DeleteFunc(s.Ledger.Recorded(), func(e Entry) bool {
		return slices.ContainsFunc(out.Trades, func(other Entry) bool { return other.Key() == e.Key() })
	})
	err := s.fitPositions(u, out)
	if provisional := len(s.Ledger.Provisional()); err == nil && provisional > 0 {
		err = s.Apply(out, &Confirmed{Entries: provisional})
	}
	if err != nil {
		return err
	}
	s.takeHeads(u)
	s.Ledger = Ledger{Entries: []Entry{}, Floor: floor, Swaps: uint64(len(u.Adoptions)), Predecessor: s.Identity.Vault}
	s.Identity.Vault, s.Journal, s.original = u.Vault, []PendingTx{}, nil
	out.Whole, out.Events, out.Trades = true, nil, append(recorded, out.Trades...)
	return s.verify(allChannels)
}

// fitPositions gives the books the positions that were adopted. They differ only if the owner
// withdrew from one before the move, or the books lack some of the old vault's swaps.
func (s *State) fitPositions(u Upgrade, out *Commit) (err error) {
	count := func(token trade.Token, balance trade.Amount) {
		if s.Holding(token.Currency).Cmp(balance) != 0 {
			counted := &Counted{Place: u.Seen, Token: token, Balance: balance, Rate: s.Status.BaseUSD}
			counted.TxIndex = uint(len(s.Ledger.Entries)) // each is recorded under its own key
			err = errors.Join(err, s.Apply(out, counted))
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(s.Positions)) {
		p := s.Positions[symbol]
		adoption, adopted := lists.Find(u.Adoptions, func(f trade.Fill) bool { return f.ID == p.ID })
		if !adopted {
			count(p.Token, p.Token.Zero())
		} else if quantity := p.Token.Units(adoption.Quantity.Units()); quantity.Cmp(p.Quantity) < 0 {
			count(p.Token, quantity)
		}
	}
	for _, adoption := range u.Adoptions {
		p := s.adoptedPosition(&adoption)
		count(p.Token, p.Token.Units(adoption.Link.TokenBalance.Units()))
		if quantity := p.Token.Units(adoption.Quantity.Units()); quantity.Cmp(p.Quantity) > 0 {
			p.Quantity, p.Cost, s.Equity.Valued = quantity, adoption.Value, false
		}
		s.setPosition(p.Token.Symbol, &p)
	}
	return err
}

// adoptedPosition returns the position that an adoption names, or an empty one at its entry price.
func (s *State) adoptedPosition(f *trade.Fill) trade.Position {
	for _, p := range s.Positions {
		if p.ID == f.ID {
			return *p
		}
	}
	none, price := s.Identity.Base.Zero(), f.TokenUSD.Float()/f.BaseUSD.Float()
	return trade.Position{
		ID: f.ID, Token: f.Token, Setup: f.Setup, Unscored: true,
		Entry:    trade.Entry{OpenedAt: f.Time, Reference: price, Peak: price},
		Quantity: f.Token.Zero(), Cost: none, Spent: none, Proceeds: none, GasCost: none,
	}
}

// takeHeads replaces the old vault's heads with the new one's. A buy that waits for approval still
// can be approved, unless its position has been swapped since.
func (s *State) takeHeads(u Upgrade) {
	heads := map[string]common.Hash{}
	for symbol, p := range s.Positions {
		if adoption, found := lists.Find(u.Adoptions, func(f trade.Fill) bool { return f.ID == p.ID }); found {
			heads[symbol] = adoption.Link.Head
		}
	}
	for symbol, proposal := range s.Proposals {
		if p := s.Positions[symbol]; p == nil || p.Head == proposal.Standing.Head {
			proposal.Standing.Head, proposal.Order.Head = heads[symbol], heads[symbol]
		}
	}
	for symbol, p := range s.Positions {
		p.Head = heads[symbol]
	}
	for i := range s.Status.Tokens {
		s.Status.Tokens[i].Head = heads[s.Status.Tokens[i].Symbol]
	}
}
