package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"zqagent/agent/risk"
	"zqagent/internal/plain"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// awaitApproval sets an order that has passed its gates waiting for the operator, in place of sending it.
func (s *shared) awaitApproval(c *cycle, t *decider, decided *books.Decided, order *trade.Order, q *question) error {
	state, look, seen := s.books.State(), c.look, &c.look.Tokens[t.index]
	if earlier := state.Proposals[t.Symbol]; earlier != nil { // an assistant's gives way to the agent's own
		text := "the " + books.Noun(earlier.Action) + " was dropped, since the agent has a buy of its own"
		if err := s.dropProposal(c, earlier, "", risk.GateOutdated, text); err != nil {
			return err
		}
	}
	life := seconds(s.ApprovalTimeout)
	if life == 0 {
		life = market.CandleOpen(look.Time+seconds(risk.ShortestAnswerLife), s.period) + s.period - look.Time
	}
	expires := c.now.Unix() + life
	decided.Gate = risk.GateApproval
	decided.Detail = "it waits for zqagent approve or reject until " + plain.Stamp(expires)
	p := books.Proposal{
		DecisionRecord: books.DecisionRecord{Decision: decided.Decision, Trace: decided.Trace, Order: order},
		Quote:          order.Quote, PoolPrice: q.PoolPrice, Position: q.Position, Expires: expires, Life: life,
		Standing: books.Standing{Head: seen.Head, Balance: state.Holdings[t.Symbol].Decimal()},
	}
	if order.Action == trade.Buy {
		p.Shadow = books.Shadow{Setup: uint8(decided.Setup), Confidence: decided.Confidence, Decision: decided.ID}
		enterShadow(&p.Shadow, look, seen, order.Levels, order.AmountIn.Float())
		p.Shadow.TakePrice = t.runner.MovingLevelsAfter(&q.account, order.AmountIn.Float(), order.Price).TakePrice
		p.Stop, _ = s.Exits.Stop(p.Shadow.Entry)
		p.Target = s.Exits.Target(p.Shadow.Entry)
	}
	if err := s.books.Apply(decided); err != nil {
		return err
	}
	return s.books.Apply(&books.Proposed{Proposal: p})
}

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
	if p.Action == trade.Sell {
		return o.approveSale(ctx, c, t, command, p)
	}
	seen, limits := o.orders.observed(c, t.token), o.limits()
	limits.AnswerLife = p.Life
	q := &risk.Question{
		ID: p.ID, Time: p.Time, CandleClose: p.Candle + o.period,
		Price: p.Price, PoolPrice: p.PoolPrice, Head: command.Terms.Head, Position: p.Position,
	}
	if p.Candle == 0 { // an add_at, a signal or an assistant may follow another swap in the same candle
		q.CandleClose = math.MaxInt64
	}
	order := risk.Buy(p.Order.AmountIn, p.Setup, q, &seen)
	order.Levels, order.Slopes, order.ByHand = p.Order.Levels, p.Order.Slopes, p.Order.ByHand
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
	text := "the " + books.Noun(p.Action) + " was rejected"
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
			gate, text = risk.GateOutdated, "was dropped, since "+symbol+" has left trading.tokens"
		case risk.CheckStanding(p.Standing, new(o.orders.observed(c, t))) != nil:
			gate, text = risk.GateOutdated, "was dropped, since "+symbol+" was traded while it waited"
		case c.now.Unix() >= p.Expires || c.look.Time >= p.Time+p.Life:
			cause, gate = books.ShadowExpired, risk.GateExpired
			text = "expired, since nobody approved it in time"
		default:
			continue
		}
		err = errors.Join(err, o.dropProposal(c, p, cause, gate, "the "+books.Noun(p.Action)+" "+text))
	}
	return err
}

// dropProposal ends one that the operator has not answered, and says so.
func (s *shared) dropProposal(c *cycle, p *books.Proposal, cause books.ShadowCause, gate, text string) error {
	s.record(c, books.Reply{Symbol: p.Symbol, Decision: p.ID, Text: text})
	return s.endProposal(p, cause, gate, text)
}

func (s *shared) endProposal(p *books.Proposal, cause books.ShadowCause, gate, detail string) error {
	at := max(p.Time, s.books.State().Status.Time)
	return errors.Join(s.books.Apply(outcomeOf(p, at, gate, detail)),
		s.books.Apply(&books.Resolved{Symbol: p.Symbol, Cause: cause}))
}

// outcomeOf is a waiting buy's last record. It repeats the reasons, so that it tells the whole story.
func outcomeOf(p *books.Proposal, at int64, gate, detail string) *books.Decided {
	decided := &books.Decided{Decision: p.Decision, Trace: p.Trace}
	decided.Time, decided.Gate, decided.Detail = at, gate, detail
	return decided
}
