package report

import (
	"fmt"
	"time"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// AfterSale says what the agent will do after a sale by hand of all of a position, or of a part.
// Paused buying and locks still apply.
type AfterSale struct {
	All  string `json:"all"`
	Part string `json:"part"`
}

func newAfterSale(state *books.State, p *trade.Position) AfterSale {
	const keepsExits = "the rest keeps its exits"
	seen, token := &state.Status, state.Status.Token(p.Token.Symbol)
	if token.ExitOnly {
		return AfterSale{p.Token.Symbol + " is not in trading.tokens, so the agent will not buy it again", keepsExits}
	}
	after := AfterSale{
		All: buysAgain(seen, p.Token.Symbol), Part: keepsExits + ", and nothing is bought back while it is held",
	}
	switch {
	case seen.Weighted:
		after.Part = fmt.Sprintf("the strategy %s buys it back at its next decision, on %s, "+
			"unless the rest is within rebalance_pct of what its weight then asks for, or above it",
			seen.Strategy, plain.Stamp(token.NextDecision))
	case p.BuyOrders() < seen.MaxBuys:
		after.Part = fmt.Sprintf("%s, and the strategy %s may add to it from %s on",
			keepsExits, seen.Strategy, plain.Stamp(token.NextDecision))
	}
	return after
}

// buysAgain says when a token can be bought after all of it was sold by hand.
func buysAgain(seen *books.Status, symbol string) string {
	switch {
	case seen.FixedWeight:
		return fmt.Sprintf("the strategy %s will not buy %s again until you run zqagent unlock %[2]s",
			seen.Strategy, symbol)
	case seen.Weighted:
		return fmt.Sprintf("the strategy %s will not buy %s again until its weight has fallen to 0 and risen again, "+
			"or you run zqagent unlock %[2]s",
			seen.Strategy, symbol)
	}
	from := plain.Stamp(seen.Token(symbol).NextDecision + int64(seen.CooldownCandles)*int64(seen.Timeframe/time.Second))
	if seen.Strategy != "" {
		return fmt.Sprintf("the strategy %s may buy %s again from %s on", seen.Strategy, symbol, from)
	}
	return fmt.Sprintf("the agent may buy %s again from %s on", symbol, from)
}
