package agent

import (
	"errors"

	"zqagent/agent/risk"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// protections lock buying after losses. Package risk has the rules.
type protections struct {
	*shared
	// valued is reused, so that an idle cycle allocates nothing.
	valued books.Valued
}

// lockAfterTrades sets the locks that newly confirmed round trips and reverts call for.
// They are committed with what caused them, so a lock that was lifted stays lifted.
func (p *protections) lockAfterTrades(c *cycle) error {
	state := p.books.State()
	newTrips := state.Performance.Trades - c.tradesProtected
	c.tradesProtected = state.Performance.Trades
	return p.lock(risk.Locks(&p.Protections, state, newTrips, p.period, c.look.Time))
}

// lockAtMarketValue lets the limits on the daily loss and the drawdown see open positions.
func (p *protections) lockAtMarketValue(look *trade.ChainState) error {
	if !p.Protections.ValuesAtMarket() {
		return nil
	}
	state := p.books.State()
	profit, equity := state.ProfitAt(func(held *trade.Position) float64 {
		for i := range look.Tokens {
			if seen := &look.Tokens[i]; seen.Token == held.Token && seen.Price > 0 && seen.Doubt == "" {
				return seen.Price
			}
		}
		return state.MarketPrice(held)
	})
	if state.Equity.Valued && profit == state.Equity.Profit {
		return nil
	}
	p.valued = books.Valued{Time: look.Time, Profit: profit, Equity: equity}
	if err := p.books.Apply(&p.valued); err != nil {
		return err
	}
	return p.lock(risk.LocksAtMarket(p.Protections, &state.Equity, look.Time))
}

func (p *protections) lock(locks []books.Lock) (err error) {
	for _, lock := range locks {
		err = errors.Join(err, p.books.Apply(&books.Locked{Lock: lock}))
	}
	return err
}
