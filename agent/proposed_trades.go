package agent

import (
	"context"
	"errors"
	"fmt"

	"zqagent/agent/risk"
	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// propose sets an assistant's trade waiting for the operator, whether or not buys need approval.
// It sends nothing.
func (o *commands) propose(ctx context.Context, c *cycle, t *decider, command books.Command) error {
	var v verdict
	switch {
	case o.books.State().Proposals[t.Symbol] != nil:
		v.refused = risk.Refuse(risk.GateApproval, "an earlier trade of %s still waits for approval", t.Symbol)
	case command.Terms.Action == trade.Sell:
		v = o.quoteSale(ctx, c, t, command.Terms)
	default:
		v = o.prepareBuy(ctx, c, t, command.Terms)
	}
	if v.refused != nil {
		o.refuse(c, command, v.refused.Detail)
	}
	if v.refused != nil || v.order == nil {
		return nil
	}
	decided := byHand(c.look, t, v.ordered(), "propose")
	decided.Provider, decided.Reasoning = books.AssistantProvider, o.storable(command.Terms.Reason)
	o.reply(c, command, books.Reply{Decision: decided.ID, Text: fmt.Sprintf(
		"the %s waits for a person, who can run zqagent approve %s", books.Noun(decided.Action),
		plain.ShortID(decided.ID))})
	p := o.books.State().Positions[t.Symbol]
	return o.awaitApproval(c, t, decided, v.ordered(), &question{
		Question: risk.Question{PoolPrice: c.look.Tokens[t.index].PoolPrice, Position: risk.PositionID(p)},
		account:  o.decisions.account(t, p),
	})
}

// saleOf returns the sale of an amount of the token's position, which is at most all of it.
func (o *commands) saleOf(c *cycle, t *decider, id trade.ID, amount string) (*trade.Order, *risk.Refusal) {
	seen, p := o.orders.observed(c, t.token), o.books.State().Positions[t.Symbol]
	quantity, err := t.Parse(amount)
	switch {
	case err != nil || p == nil || quantity.Sign() <= 0 || quantity.Cmp(p.Quantity) > 0:
		return nil, risk.Refuse(risk.GatePosition, "%.40s %s is no part of an open position", amount, t.Symbol)
	case p.BeingSold():
		return nil, risk.Refuse(risk.GatePosition, "the position is being sold")
	}
	order := risk.Sale(id, p, quantity, trade.ForceExit, seen.Token.ExitPrice(), &seen)
	if order.Partial {
		return order, risk.CheckPartialSale(order, &seen, &risk.Limits{})
	}
	return order, nil
}

func (o *commands) quoteSale(ctx context.Context, c *cycle, t *decider, terms books.Terms) verdict {
	order, refused := o.saleOf(c, t, terms.ID, terms.Amount)
	if refused != nil {
		return verdict{refused: refused}
	}
	var err error
	if order.Quote, err = o.venue.Quote(ctx, order); err != nil {
		return verdict{refused: risk.Refuse(risk.GateQuote, "the pool gave no quote: %v", err)}
	}
	order.MinOut = risk.MinOut(order.Quote, o.SlippageBps)
	return verdict{order: order}
}

// approveSale makes a sale that waited. A whole position that one swap cannot sell goes as an exit.
func (o *commands) approveSale(
	ctx context.Context, c *cycle, t *decider, command books.Command, p *books.Proposal,
) error {
	order, refused := o.saleOf(c, t, p.ID, p.Order.AmountIn.Decimal())
	v, decided := verdict{refused: refused}, outcomeOf(p, c.look.Time, "", "approved by the operator")
	if refused == nil {
		v = o.orders.prepareSale(ctx, order, new(o.orders.observed(c, t.token)))
	}
	if v.send != nil || v.whole != nil {
		if err := o.books.Apply(&books.Resolved{Symbol: t.Symbol}); err != nil {
			return err
		}
	}
	if !v.whole.IsExit() {
		return o.carryOut(ctx, c, command, v, decided)
	}
	o.reply(c, command, books.Reply{Text: fmt.Sprintf("selling %s %s", order.AmountIn, books.AsAnExit)})
	signal := &books.ExitSignalled{Symbol: t.Symbol, Reason: "the operator approved an assistant's sale"}
	return errors.Join(o.books.Apply(decided), o.books.Apply(signal), o.exits.check(ctx, c, t.token))
}
