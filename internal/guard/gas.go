package guard

import (
	"context"
	"time"

	"zqagent/internal/books"
	"zqagent/trade"
)

// gasLookTimeout bounds a look at the price of gas, since the next cycle waits for it.
const gasLookTimeout = 2 * time.Second

// canPay reports whether the key is known to have the gas money for its sales. The
// books lack the price of gas, so this asks the node.
func (g *Guard) canPay(ctx context.Context, state *books.State) bool {
	ctx, cancel := context.WithTimeout(ctx, gasLookTimeout)
	defer cancel()
	look, err := g.trader.Chain.Observe(ctx)
	return err == nil && look.Account.Balance.Cmp(gasNeeded(look, state)) >= 0
}

// gasNeeded is a sale of each open position, or of the next if there is none, and one
// more: a node takes a sale only if the key could pay for its gas limit, which has headroom.
func gasNeeded(look *trade.Look, state *books.State) trade.Amount {
	needed := look.SwapGas.MulBpsUp(10_000 * (max(len(state.Positions), 1) + 1))
	for i := range look.Tokens {
		if t := &look.Tokens[i]; state.Positions[t.Token.Symbol] != nil {
			needed = needed.Add(t.ExtraGas)
		}
	}
	return needed
}
