package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"zqagent/internal/books"
	"zqagent/internal/risk"
	"zqagent/trade"
)

// forceEnter buys on the operator's word. What the agent has learned does not bind
// it, and the stop, the locks and the session do.
func (a *Agent) forceEnter(ctx context.Context, look *trade.Look, t *token, command books.Command) error {
	if a.keys.levels && (t.feed.fetching || len(t.unread) > 0) {
		return nil // its stop needs those candles
	}
	seen, limits, terms := a.observed(look, t), a.limits(), command.Terms
	amount, err := a.Stake.Currency().Parse(terms.Amount)
	if err != nil || amount.Sign() <= 0 {
		a.refuse(command, "its amount is no amount of the base")
		return nil //nolint:nilerr // The reply says so.
	}
	q := &risk.Question{
		ID: terms.ID, Time: look.Time, CandleClose: math.MaxInt64, Price: seen.Token.Price, PoolPrice: seen.Token.PoolPrice,
		Head: terms.Head, Position: risk.PositionID(seen.State.Positions[t.Symbol]),
	}
	order := risk.Buy(amount, t.reading.Setup, q, &seen)
	order.ByHand = true
	v := verdict{refused: cmp.Or(
		risk.CheckStanding(terms.Standing, &seen), risk.CheckAnswer(trade.Buy, 100, q, &seen, &limits),
		a.checkOperatorsBuy(t), risk.CheckBuy(order, &seen, &limits), a.giveLevels(t, order),
	)}
	if v.refused == nil {
		v = a.prepare(ctx, order, &seen, q)
	}
	return a.carryOut(ctx, look, command, v, a.byHand(look, t, order, "forceenter"))
}

// checkOperatorsBuy has the gates that the agent's own buys never reach.
func (a *Agent) checkOperatorsBuy(t *token) *risk.Refusal {
	switch {
	case t.exitOnly:
		return risk.Refuse(risk.GatePosition, "%s is not in trading.tokens", t.Symbol)
	case a.forced(t.Symbol):
		return risk.Refuse(risk.GatePosition, "forceexit was given for %s while this buy waited", t.Symbol)
	case !t.dueSince.IsZero():
		return &risk.Refusal{Gate: risk.GatePosition, Detail: "the position is being sold"}
	}
	return nil
}

// giveLevels gives a buy by hand the stop and target that the strategy's own would get.
func (a *Agent) giveLevels(t *token, order *trade.Order) *risk.Refusal {
	if !a.keys.levels {
		return nil
	}
	account := a.account(t, a.books.State().Positions[t.Symbol])
	order.Levels, order.Slopes = t.runner.Levels(&account, order.AmountIn.Float(), order.Price)
	if a.Strategy.Has("stop") && order.StopPrice == 0 {
		return &risk.Refusal{Gate: risk.GateStrategy, Detail: "the strategy's stop has no value yet, so the position would have none"}
	}
	return risk.CheckLevels(order.Levels, order.Price)
}

// sellPart sells a fixed part of a position on the operator's word.
func (a *Agent) sellPart(ctx context.Context, look *trade.Look, t *token, command books.Command) error {
	seen, p := a.observed(look, t), a.books.State().Positions[t.Symbol]
	quantity, err := t.Parse(command.Terms.Amount)
	if err != nil || p == nil || quantity.Sign() <= 0 || quantity.Cmp(p.Quantity) >= 0 {
		a.refuse(command, fmt.Sprintf("%.40s %s is no part of an open position; zqagent forceexit sells all of one", command.Terms.Amount, t.Symbol))
		return nil //nolint:nilerr // The reply says so.
	}
	order := risk.Sale(command.Terms.ID, p, quantity, trade.ForceExit, exitPrice(seen.Token), &seen)
	v := verdict{refused: cmp.Or(risk.CheckStanding(command.Terms.Standing, &seen), risk.CheckPartialSale(order, &seen, &risk.Limits{}))}
	if v.refused == nil {
		v = a.prepare(ctx, order, &seen, nil)
	}
	return a.carryOut(ctx, look, command, v, a.byHand(look, t, order, "forceexit --pct"))
}

func (a *Agent) byHand(look *trade.Look, t *token, order *trade.Order, command string) *books.Decided {
	return &books.Decided{Decision: books.Decision{
		ID: order.ID, Time: look.Time, Symbol: t.Symbol, Setup: t.reading.Setup, Price: order.Price, Values: t.values,
		Provider: books.OperatorProvider, Action: order.Action, Thesis: trade.Thesis{Confidence: 100, Reasoning: "ordered by hand, with " + command},
	}}
}

// carryOut sends the order of a command, or refuses the command, unless it has to wait.
func (a *Agent) carryOut(ctx context.Context, look *trade.Look, command books.Command, v verdict, decided *books.Decided) error {
	if v.refused != nil {
		a.refuse(command, v.refused.Detail)
	}
	if v.send == nil {
		return nil
	}
	text := "selling " + v.order.AmountIn.String()
	if v.order.Action == trade.Buy {
		text = fmt.Sprintf("buying %s for %s", command.Symbol, v.order.AmountIn)
	}
	a.reply(command, books.Reply{Decision: v.order.ID, Text: text})
	return a.send(ctx, look, v, decided)
}
