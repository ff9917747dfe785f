package agent

import (
	"errors"

	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/trade"
)

// protect sets the locks that newly confirmed round trips and reverts call for.
// They are committed with what caused them, so a lifted lock stays lifted.
func (a *Agent) protect(look *trade.Look) error {
	state := a.books.State()
	locks := risk.Locks(&a.Protections, state, state.Performance.Trades-a.tradesSeen, a.period, look.Time)
	a.tradesSeen = state.Performance.Trades
	return a.lock(locks)
}

// valueAtMarket lets the daily loss and the drawdown see open positions.
func (a *Agent) valueAtMarket(look *trade.Look) error {
	if p := &a.Protections; !p.OpenPositions || p.DailyLossPct == 0 && p.MaxDrawdownPct == 0 {
		return nil
	}
	state := a.books.State()
	profit, equity := books.ProfitAt(state, func(p *trade.Position) float64 {
		for _, t := range a.tokens {
			if seen := &look.Tokens[t.index]; t.Token == p.Token && seen.Price > 0 {
				return seen.Price
			}
		}
		return state.MarketPrice(p)
	})
	if state.Equity.Valued && profit == state.Equity.Profit {
		return nil
	}
	a.valued = books.Valued{Time: look.Time, Profit: profit, Equity: equity}
	if err := a.books.Apply(&a.valued); err != nil {
		return err
	}
	return a.lock(risk.LocksAtMarket(a.Protections, &state.Equity, look.Time))
}

func (a *Agent) lock(locks []books.Lock) (err error) {
	for _, lock := range locks {
		err = errors.Join(err, a.books.Apply(&books.Locked{Lock: lock}))
	}
	return err
}
