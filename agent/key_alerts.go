package agent

import (
	"fmt"
	"time"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

const (
	// GasSwapsLow is the number of swaps below which a key's gas balance raises an alert.
	GasSwapsLow = 10
	// sessionNotice is how early the end of a session is announced.
	sessionNotice = 3 * 24 * time.Hour
)

// watchKey warns before the agent's session or its gas balance runs out.
func (a *Agent) watchKey(look *trade.ChainState) {
	const remedy = "; the owner can run zqagent vault "
	switch session := look.Session; {
	case !session.Active:
		a.alerts.raise("session", "the agent's key has no session, so it can neither buy nor sell"+remedy+"grant")
	case session.ExpiresAt-look.Time < a.ClosingTime()+seconds(sessionNotice):
		a.alerts.raise("session", fmt.Sprintf(
			"the session ends at %s and buys stop at %s; the owner can renew it with zqagent vault grant",
			plain.Stamp(session.ExpiresAt), plain.Stamp(session.ExpiresAt-a.ClosingTime())))
	}
	if lowOnGas(look) {
		a.alerts.raise("gas", fmt.Sprintf("the agent's key has gas money for fewer than %d swaps%sdeposit --gas",
			GasSwapsLow, remedy))
	}
}

// watchKey warns before the guard's session or its gas balance runs out.
func (g *Guard) watchKey(look *trade.ChainState) {
	const remedy = "; the owner can run zqagent vault grant --guard"
	switch session := look.Session; {
	case !session.Active:
		g.alerts.raise("session", "the guard's key has no session, so it cannot sell"+remedy)
	case session.ExpiresAt-look.Time < seconds(sessionNotice):
		g.alerts.raise("session", "the guard's session ends at "+plain.Stamp(session.ExpiresAt)+
			"; the owner can renew it with zqagent vault grant --guard")
	}
	if lowOnGas(look) {
		g.alerts.raise("gas", fmt.Sprintf("the guard's key has gas money for fewer than %d swaps%s",
			GasSwapsLow, remedy))
	}
	if look.Account.Balance.Cmp(gasForSales(look, g.books.State())) < 0 {
		g.alerts.raise(books.SalesGasAlert, "the guard may be unable to pay for its sales"+remedy)
	}
}

func lowOnGas(look *trade.ChainState) bool {
	return look.Account.Balance.Float() < GasSwapsLow*look.SwapGas.Float()
}

// gasForSales is the gas to sell each open position, or one if there is none. It adds one
// more sale, because a node checks the balance against the gas limit, which has headroom.
func gasForSales(look *trade.ChainState, state *books.State) trade.Amount {
	needed := look.SwapGas.MulBpsUp(10_000 * (max(len(state.Positions), 1) + 1))
	for i := range look.Tokens {
		if t := &look.Tokens[i]; state.Positions[t.Token.Symbol] != nil {
			needed = needed.Add(t.ExtraGas)
		}
	}
	return needed
}
