package chain

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/oracle"
	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/trade"
)

// askSuccessor reads the mark that an upgrade leaves on a first vault: its allowance of
// the base to itself is the new vault's address.
func (s *stateQuery) askSuccessor() {
	mark := rpc.NewCall(s.base.Address, "allowance", s.vault, s.vault)
	s.calls = append(s.calls, mark)
	s.then(func() {
		if mark.Gave(1) && mark.Word(0).BitLen() <= 8*common.AddressLength {
			s.look.UpgradedTo = mark.Address()
		}
	})
}

func (s *stateQuery) askPositions() {
	for i, a := range s.tokens {
		position := s.require("the position in "+a.Symbol, 3, rpc.Packed(s.vault, vaultABI().PackPositions(a.Address)))
		s.then(func() {
			t := &s.look.Tokens[i]
			t.Deviations = trade.Deviations{Token: a.deviation, Base: s.base.deviation}
			t.Position = &trade.VaultPosition{
				Amount: a.Units(position.Word(0)), LastBuy: common.BigToHash(position.Word(2)),
			}
			if !t.BalanceUnknown {
				t.Position.Amount = t.Position.Amount.Min(t.Balance)
			}
		})
	}
}

// askLossBudget completes the session, so it follows askSession and askSavings.
func (s *stateQuery) askLossBudget() {
	budget := s.require("the loss budget", 4, rpc.Packed(s.vault, vaultABI().PackLossBudget()))
	tolerance := s.require("the tolerance of buys", 1, rpc.Packed(s.manager, managerABI().PackBuyToleranceBps()))
	s.then(func() {
		session := s.look.Session
		session.SellsAfterEnd = session.ExpiresAt != 0
		if bps := int(tolerance.Int64(0)); bps < session.MaxSlippageBps {
			session.BuySlippageBps = max(bps, 1)
		}
		limit := trade.USD.Units(budget.Word(2))
		if hasLimit := budget.Int64(1) != 0; !hasLimit { // the first buy will set it
			limit = s.look.Base.ValueDown(s.look.BaseUSD).MulBpsDown(contracts.DefaultLossBudgetBps)
		}
		session.LossBudget = trade.LossBudget{Limit: limit, Spent: trade.USD.Units(budget.Word(3))}
	})
}

// askSavings adds what is lent to the base, so it follows askVault.
func (s *stateQuery) askSavings() {
	const what = "the vault's savings"
	ask := func(data []byte) *rpc.Call { return rpc.Packed(s.vault, data) }
	lent, lender := s.require(what, 2, ask(vaultABI().PackLent())), s.require(what, 1, ask(vaultABI().PackLender()))
	moves, worth := s.require(what, 1, ask(vaultABI().PackMoves())), ask(vaultABI().PackSavings())
	// Like a pool, a broken lender can burn all the gas of its group.
	worth.Costly, s.quotes = true, append(s.quotes, worth)
	s.then(func() {
		look := s.look
		look.Lent, look.Savings = s.base.Zero(), &trade.Savings{
			Lender: lender.Address(), Plain: look.Base, Principal: s.base.Units(signed(lent.Word(1))),
			Available: s.base.Zero(), Moves: moves.Word(0).Uint64(), Unknown: !worth.Gave(2) && lent.Int64(0) != 0,
		}
		if worth.Gave(2) {
			look.Lent, look.Savings.Available = s.base.Units(worth.Word(0)), s.base.Units(worth.Word(1))
			look.Base = look.Base.Add(look.Lent)
		}
	})
}

// signed reads a word as an int256.
func signed(word *big.Int) *big.Int {
	if word.Bit(255) == 1 {
		return word.Sub(word, new(big.Int).Lsh(common.Big1, 256))
	}
	return word
}

// priceSale applies the second vault's easier rules for a sale to a token that must not be bought:
// a dollar base needs no feed, and the sequencer's grace ends once the feeds have answered.
func (s *stateQuery) priceSale(t *trade.TokenState, a *asset, rounds map[common.Address]oracle.Round) {
	now, own, base := s.look.Time, rounds[a.feed.Address], rounds[s.base.feed.Address]
	baseFresh, answeredAt := s.base.feed.Stale(base, now) == "", own.UpdatedAt
	if a.feed.Stale(own, now) != "" || !baseFresh && !s.baseIsDollar {
		return
	}
	if !s.baseIsDollar {
		answeredAt = min(answeredAt, base.UpdatedAt)
	}
	sequencer := rounds[s.sequencerFeed]
	if s.sequencerFeed != (common.Address{}) && !sequencer.UpSinceBefore(answeredAt) &&
		oracle.SequencerTrouble(sequencer, now, s.sequencerGrace) != "" {
		return
	}
	if t.Sellable = true; !baseFresh {
		t.Price = a.feed.Dollars(own)
	}
}
