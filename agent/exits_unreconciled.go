package agent

import (
	"zqagent/agent/risk"
	"zqagent/trade"
)

// holding is what an exit may sell of a token in this cycle.
func (x *exits) holding(c *cycle, t token) risk.Holding {
	if c.reconciled {
		return risk.Holding{Position: x.books.State().Position(t.Token)}
	}
	return x.unreconciled(c.look, t)
}

// unreconciledTerms lists the exits to watch while the books are reconciled with a chain state.
func (x *exits) unreconciledTerms(look *trade.ChainState) (open []exitTerms) {
	for _, t := range x.tokens {
		if look.Tokens[t.index].BalanceUnknown {
			continue
		}
		if held := x.unreconciled(look, t); held.Position != nil {
			open = append(open, x.terms(t, held.Position))
		}
	}
	return open
}

// unreconciled is holding for a chain state that the books do not agree with.
func (x *exits) unreconciled(look *trade.ChainState, t token) risk.Holding {
	state, seen := x.books.State(), &look.Tokens[t.index]
	if state.Position(t.Token) == nil && state.Positions[t.Symbol] != nil {
		return risk.Holding{} // that position is in another token with the same symbol
	}
	if x.books.Unverified() && !risk.Untouched(state, seen) {
		return risk.Holding{} // a backup may be old enough for its stop to be another position's
	}
	return risk.HeldUnreconciled(state, seen)
}
