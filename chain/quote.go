package chain

import (
	"context"
	"fmt"

	"zqagent/chain/rpc"
	"zqagent/trade"
)

// feeTierWhole is a fee of everything: tiers are in millionths.
const feeTierWhole = 1_000_000

// quoteCall asks what the token's route gives for an amount of the base, or for a sale of the
// token.
func (a *asset) quoteCall(action trade.Action, amountIn trade.Amount) *rpc.Call {
	if action == trade.Buy {
		return a.route.QuoteCall(a.quoter, amountIn.Units())
	}
	return a.route.Reverse().QuoteCall(a.quoter, amountIn.Units())
}

// quoted reads a quoteCall's output, which is zero if there is none.
func (a *asset) quoted(c *rpc.Call, out trade.Currency) trade.Amount {
	return out.Units(a.route.Quoted(c))
}

// checkAmount refuses what the ABI's encoder would silently wrap around.
func checkAmount(amount trade.Amount, of trade.Token) error {
	otherCurrency := !amount.IsZero() && amount.Currency() != of.Currency
	if amount.Sign() < 0 || amount.Units().BitLen() > 8*rpc.WordBytes || otherCurrency {
		return fmt.Errorf("%s is not an amount of %s that can be swapped", amount, of.Symbol)
	}
	return nil
}

// Quote returns what the token's pool would give for amountIn at the latest block, and never at one
// before the last chain state. It returns a *RevertError when the pool gives nothing.
func (v *Venue) Quote(
	ctx context.Context, token trade.Token, action trade.Action, amountIn trade.Amount,
) (trade.Amount, error) {
	a, err := v.asset(token)
	if err != nil {
		return trade.Amount{}, err
	}
	in, out := v.sides(a.Token, action)
	if err := checkAmount(amountIn, in); err != nil {
		return trade.Amount{}, err
	}
	c := a.quoteCall(action, amountIn)
	newest := func(ctx context.Context) (rpc.Header, error) {
		head, err := v.client.Head(ctx)
		if seen := v.lastBlock.Load(); err == nil && uint64(head.Number) < seen {
			err = v.client.Do(ctx, rpc.NotBefore(seen, &head))
		}
		return head, err
	}
	// Pinned, since a balancer may send the head and the quote to different nodes.
	err = rpc.AtHead(ctx, newest, func(head rpc.Header) error {
		return v.reader.Read(ctx, rpc.Pinned(head.Hash), nil, []*rpc.Call{c})
	})
	if err != nil {
		return trade.Amount{}, err
	}
	if amount := a.quoted(c, out.Currency); !amount.IsZero() {
		return amount, nil
	}
	if len(c.Out) > 0 && !c.OK {
		return trade.Amount{}, v.revertContext(a.Token, action).describe(c.Out, c.Reason)
	}
	return trade.Amount{}, &RevertError{Name: "NoQuote", Sentence: fmt.Sprintf(
		"the pool gives no %s for %s; check that the route's pool exists and has liquidity, "+
			"and that the amount is not dust", out.Symbol, amountIn)}
}
