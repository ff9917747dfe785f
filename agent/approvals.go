package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"zqagent/agent/risk"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// proposalOf returns the buy that a command is about. If that waits no longer, it refuses
// the command and returns nil.
func (o *commands) proposalOf(c *cycle, command books.Command) *books.Proposal {
	state, terms := o.books.State(), command.Terms
	p := state.Proposals[command.Symbol]
	if p != nil && p.ID == terms.Decision && p.Order.AmountIn.Decimal() == terms.Amount {
		return p
	}
	o.refuse(c, command, state.WhyNotWaiting(func(id trade.ID) bool { return id == terms.Decision }))
	return nil
}

// approve quotes and gates a waiting buy again, and sends it. One that a gate refuses goes
// on waiting, so it can be approved once that gate is open.
func (o *commands) approve(ctx context.Context, c *cycle, t *decider, command books.Command) error {
	if err := o.endStaleProposals(c); err != nil {
		return err
	}
	p := o.proposalOf(c, command)
	if p == nil {
		return nil
	}
	seen, limits := o.orders.observed(c, t.token), o.limits()
	limits.AnswerLife = p.Life
	q := &risk.Question{
		ID: p.ID, Time: p.Time, CandleClose: p.Candle + o.period,
		Price: p.Price, PoolPrice: p.PoolPrice, Head: command.Terms.Head, Position: p.Position,
	}
	if p.Candle == 0 { // an add_at may follow another buy in the same candle
		q.CandleClose = math.MaxInt64
	}
	order := risk.Buy(p.Order.AmountIn, p.Setup, q, &seen)
	order.Levels, order.Slopes = p.Order.Levels, p.Order.Slopes
	v := verdict{refused: cmp.Or(
		risk.CheckAnswer(trade.Buy, p.Confidence, q, &seen, &limits), o.checkOperatorsBuy(t),
		risk.CheckBuy(order, &seen, &limits), risk.CheckLevels(order.Levels, order.Price),
	)}
	if v.refused == nil {
		v = o.orders.prepare(ctx, order, &seen, q, pace{})
	}
	if v.refused != nil {
		v.refused.Detail += "; the buy goes on waiting"
	}
	if v.send != nil {
		if err := o.books.Apply(&books.Resolved{Symbol: t.Symbol}); err != nil {
			return err
		}
	}
	return o.carryOut(ctx, c, command, v, outcomeOf(p, c.look.Time, "", "approved by the operator"))
}

func (o *commands) reject(c *cycle, command books.Command) error {
	p := o.proposalOf(c, command)
	if p == nil {
		return nil
	}
	const text = "the buy was rejected"
	o.reply(c, command, books.Reply{Text: text})
	return o.endProposal(p, books.ShadowRejected, risk.GateRejected, text)
}

// endStaleProposals ends the buys that have waited too long, or that a trade has overtaken.
func (o *commands) endStaleProposals(c *cycle) (err error) {
	proposals := o.books.State().Proposals
	if len(proposals) == 0 {
		return nil
	}
	for _, symbol := range slices.Sorted(maps.Keys(proposals)) {
		p := proposals[symbol]
		var cause books.ShadowCause
		var gate, text string
		switch t, known := o.tokenNamed(symbol); {
		case !known:
			gate, text = risk.GateOutdated, "the buy was dropped, since "+symbol+" has left trading.tokens"
		case risk.CheckStanding(p.Standing, new(o.orders.observed(c, t))) != nil:
			gate, text = risk.GateOutdated, "the buy was dropped, since "+symbol+" was traded while it waited"
		case c.now.Unix() >= p.Expires || c.look.Time >= p.Time+p.Life:
			cause, gate = books.ShadowExpired, risk.GateExpired
			text = "the buy expired, since nobody approved it in time"
		default:
			continue
		}
		o.record(c, books.Reply{Symbol: symbol, Decision: p.ID, Text: text})
		err = errors.Join(err, o.endProposal(p, cause, gate, text))
	}
	return err
}

func (o *commands) endProposal(p *books.Proposal, cause books.ShadowCause, gate, detail string) error {
	at := max(p.Time, o.books.State().Status.Time)
	return errors.Join(o.books.Apply(outcomeOf(p, at, gate, detail)),
		o.books.Apply(&books.Resolved{Symbol: p.Symbol, Cause: cause}))
}

// outcomeOf is a waiting buy's last record. It repeats the reasons, so that it tells the whole story.
func outcomeOf(p *books.Proposal, at int64, gate, detail string) *books.Decided {
	decided := &books.Decided{Decision: p.Decision, Trace: p.Trace}
	decided.Time, decided.Gate, decided.Detail = at, gate, detail
	return decided
}
