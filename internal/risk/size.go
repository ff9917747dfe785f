package risk

import (
	"zqagent/market"
	"zqagent/trade"
)

// Buy returns the order that spends an amount of the base on the answer to a question.
func Buy(amount trade.Amount, setup market.Setup, q *Question, seen *Observed) *trade.Order {
	return &trade.Order{
		ID: q.ID, Action: trade.Buy, Token: seen.Token.Token, AmountIn: amount, Head: q.Head, Setup: uint8(setup), Price: seen.Token.Price,
	}
}

// Sale returns the order that sells a quantity of the token's position. It never
// sells more than the position, so never the owner's tokens.
func Sale(id trade.ID, quantity trade.Amount, reason trade.ExitReason, price float64, seen *Observed) *trade.Order {
	p := seen.position()
	return &trade.Order{
		ID: id, Action: trade.Sell, Token: p.Token, AmountIn: quantity.Min(p.Quantity).Min(seen.Token.Balance),
		Head: seen.Token.Head, Setup: p.Setup, Reason: reason, Price: price,
	}
}

// MinOut is the least that an order may return, given its quote.
func MinOut(quote trade.Amount, slippageBps int) trade.Amount {
	return quote.MulBpsUp(bpsWhole - slippageBps)
}
