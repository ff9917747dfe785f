package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"zqagent/internal/books"
	"zqagent/internal/plain"
	"zqagent/internal/risk"
	"zqagent/internal/timeframe"
	"zqagent/trade"
)

// propose sets a buy that has passed its gates waiting for the operator, in place of sending it.
func (a *Agent) propose(look *trade.Look, t *token, v verdict) error {
	state, q, seen := a.books.State(), &t.question, &look.Tokens[t.index]
	life := cmp.Or(seconds(a.ApprovalTimeout), timeframe.Open(look.Time+seconds(risk.ShortestAnswerLife), a.period)+a.period-look.Time)
	expires := a.now.Unix() + life
	t.decided.Gate, t.decided.Detail = risk.GateApproval, "it waits for zqagent approve or reject until "+plain.Stamp(expires)
	p := books.Proposal{
		DecisionRecord: books.DecisionRecord{Decision: t.decided.Decision, Trace: t.decided.Trace, Order: v.order},
		Quote:          v.quote, PoolPrice: q.PoolPrice, Position: q.Position, Expires: expires, Life: life,
		Standing: books.Standing{Head: seen.Head, Balance: state.Holdings[t.Symbol].Decimal()},
		Shadow:   books.Shadow{Setup: uint8(q.setup), Confidence: q.answer.Confidence, Decision: q.ID},
	}
	enterShadow(&p.Shadow, look, seen, v.order.Levels, v.order.AmountIn.Float())
	p.Stop, _ = a.Exits.Stop(p.Shadow.Entry)
	p.Target = a.Exits.Target(p.Shadow.Entry)
	return errors.Join(a.books.Apply(&t.decided), a.books.Apply(&books.Proposed{Proposal: p}))
}

// proposalOf returns the buy that a command is about. If that waits no longer, it
// refuses the command and returns nil.
func (a *Agent) proposalOf(command books.Command) *books.Proposal {
	state := a.books.State()
	if p := state.Proposals[command.Symbol]; p != nil && p.ID == command.Terms.Decision && p.Order.AmountIn.Decimal() == command.Terms.Amount {
		return p
	}
	a.refuse(command, books.WhyNotWaiting(state, func(id trade.ID) bool { return id == command.Terms.Decision }))
	return nil
}

// approve quotes and gates a waiting buy again, and sends it. One that a gate
// refuses goes on waiting, so it can be approved once that gate is open.
func (a *Agent) approve(ctx context.Context, look *trade.Look, t *token, command books.Command) error {
	if err := a.endStaleProposals(look); err != nil {
		return err
	}
	p := a.proposalOf(command)
	if p == nil {
		return nil
	}
	seen, limits := a.observed(look, t), a.limits()
	limits.AnswerLife = p.Life
	q := &risk.Question{
		ID: p.ID, Time: p.Time, CandleClose: p.Candle + a.period, Price: p.Price, PoolPrice: p.PoolPrice, Head: command.Terms.Head, Position: p.Position,
	}
	order := risk.Buy(p.Order.AmountIn, p.Setup, q, &seen)
	order.Levels, order.Slopes = p.Order.Levels, p.Order.Slopes
	v := verdict{refused: cmp.Or(
		risk.CheckAnswer(trade.Buy, p.Confidence, q, &seen, &limits), a.checkOperatorsBuy(t),
		risk.CheckBuy(order, &seen, &limits), risk.CheckLevels(order.Levels, order.Price),
	)}
	if v.refused == nil {
		v = a.prepare(ctx, order, &seen, q)
	}
	if v.refused != nil {
		v.refused.Detail += "; the buy goes on waiting"
	}
	if v.send != nil {
		if err := a.books.Apply(&books.Resolved{Symbol: t.Symbol}); err != nil {
			return err
		}
	}
	return a.carryOut(ctx, look, command, v, outcomeOf(p, look.Time, "", "approved by the operator"))
}

func (a *Agent) reject(command books.Command) error {
	p := a.proposalOf(command)
	if p == nil {
		return nil
	}
	const text = "the buy was rejected"
	a.reply(command, books.Reply{Text: text})
	return a.endProposal(p, books.ShadowRejected, risk.GateRejected, text)
}

// endStaleProposals ends the buys that have waited too long, or that a trade has overtaken.
func (a *Agent) endStaleProposals(look *trade.Look) (err error) {
	proposals := a.books.State().Proposals
	if len(proposals) == 0 {
		return nil
	}
	for _, symbol := range slices.Sorted(maps.Keys(proposals)) {
		p, t := proposals[symbol], a.token(symbol)
		var cause books.ShadowCause
		var gate, text string
		switch {
		case t == nil:
			gate, text = risk.GateOutdated, "the buy was dropped, since "+symbol+" has left trading.tokens"
		case risk.CheckStanding(p.Standing, new(a.observed(look, t))) != nil:
			gate, text = risk.GateOutdated, "the buy was dropped, since "+symbol+" was traded while it waited"
		case a.now.Unix() >= p.Expires || look.Time >= p.Time+p.Life:
			cause, gate, text = books.ShadowExpired, risk.GateExpired, "the buy expired, since nobody approved it in time"
		default:
			continue
		}
		a.record(books.Reply{Symbol: symbol, Decision: p.ID, Text: text})
		err = errors.Join(err, a.endProposal(p, cause, gate, text))
	}
	return err
}

func (a *Agent) endProposal(p *books.Proposal, cause books.ShadowCause, gate, detail string) error {
	at := max(p.Time, a.books.State().Status.Time)
	return errors.Join(a.books.Apply(outcomeOf(p, at, gate, detail)), a.books.Apply(&books.Resolved{Symbol: p.Symbol, Cause: cause}))
}

// outcomeOf is a waiting buy's last record. It repeats the reasons, so that it tells the whole story.
func outcomeOf(p *books.Proposal, at int64, gate, detail string) *books.Decided {
	decided := &books.Decided{Decision: p.Decision, Trace: p.Trace}
	decided.Time, decided.Gate, decided.Detail = at, gate, detail
	return decided
}
