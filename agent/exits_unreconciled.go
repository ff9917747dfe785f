package agent

import (
	"zqagent/agent/risk"
	"zqagent/trade"
)

// sellCap limits an exit after swaps that we have not booked. It only falls, so a later
// deposit of the owner's is never sold.
type sellCap struct {
	position trade.ID
	most     trade.Amount
	// block is when the balance showed that. Books that were reconciled later know better.
	block uint64
}

// holding is what an exit may sell of a token in this cycle.
func (x *exits) holding(c *cycle, t token) (held risk.Holding) {
	state := &x.states[t.index]
	if c.reconciled {
		state.sellCap = nil
		return risk.Holding{Position: x.books.State().Position(t.Token)}
	}
	held, state.sellCap = x.unreconciled(c.look, t)
	return held
}

// unreconciledTerms lists the exits to watch while the books are reconciled with a chain state.
func (x *exits) unreconciledTerms(look *trade.ChainState) (open []exitTerms) {
	for _, t := range x.tokens {
		if look.Tokens[t.index].BalanceUnknown {
			continue
		}
		if held, _ := x.unreconciled(look, t); held.Position != nil {
			open = append(open, x.terms(t, held.Position))
		}
	}
	return open
}

// unreconciled is holding for a chain state that the books do not agree with. It also returns
// the cap that this chain state leaves.
func (x *exits) unreconciled(look *trade.ChainState, t token) (risk.Holding, *sellCap) {
	state, limit := x.books.State(), x.states[t.index].sellCap
	known := state.Position(t.Token)
	if known == nil && state.Positions[t.Symbol] != nil {
		return risk.Holding{}, nil // that position is in another token with the same symbol
	}
	held := risk.HeldUnreconciled(state, &look.Tokens[t.index])
	if x.books.Unverified() && !risk.Untouched(state, &look.Tokens[t.index]) {
		return risk.Holding{}, nil // a backup may be old enough for the tokens to be the owner's by now
	}
	switch {
	case known == nil, held.Position != nil && !held.Unexplained:
		return held, nil
	case held.Position == nil:
		return held, &sellCap{known.ID, t.Zero(), look.Block}
	case limit == nil, limit.position != known.ID, state.Reconciled.Block > limit.block,
		limit.most.Cmp(held.Position.Quantity) > 0:
		return held, &sellCap{known.ID, held.Position.Quantity, look.Block}
	case limit.most.IsZero():
		return risk.Holding{}, limit
	}
	held.Position.Quantity = limit.most
	return held, limit
}
