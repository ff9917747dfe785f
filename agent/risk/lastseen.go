package risk

import (
	"cmp"
	"math"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// CheckBuyAsLastSeen holds a buy against what the last cycle stored: the stop, the
// position, the cash and the session's limits on size. It is for when no agent can be asked.
func CheckBuyAsLastSeen(order *trade.Order, state *books.State, stopped bool) *Refusal {
	status, symbol := &state.Status, order.Token.Symbol
	token := trade.TokenState{
		Token: order.Token, Balance: state.Holdings[symbol],
		USD: trade.USD.Approximate(status.Token(symbol).Price * status.BaseUSD.Float()),
	}
	look := &trade.ChainState{
		Base: state.Holding(order.AmountIn.Currency()), BaseUSD: status.BaseUSD,
		Account: trade.Account{Balance: status.GasBalance},
	}
	look.Time = status.Time
	if state.Identity.Paper == "" {
		look.Session = &status.Session
	}
	seen := &Observed{Look: look, Token: &token, State: state, BuyingPaused: stopped}
	limits := &Limits{MaxOpenTrades: math.MaxInt, MaxBuys: status.MaxBuys}
	return cmp.Or(checkRoomInPosition(seen.position(), limits), CheckBuy(order, seen, limits))
}
