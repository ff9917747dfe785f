package agent

import (
	"errors"

	"zqagent/agent/risk"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// A model without a strategy learns from its own trades. A shadow is a buy of its that was
// held back, and is followed on paper so that its setup is scored all the same.

// shadowUnsent follows up such a model's decision that sent no order.
func (d *decisions) shadowUnsent(c *cycle, t *decider) error {
	state, q, seen := d.books.State(), &t.question, &c.look.Tokens[t.index]
	if shadow := state.Shadows[t.Symbol]; shadow != nil {
		// A shadow leaves as a position would, on the model's word too.
		if q.answer.Action == trade.Sell && t.decided.Gate == risk.GatePosition {
			return d.closeShadow(c, t, trade.ExitSignal, seen.Price)
		}
		return nil
	}
	if !d.Learning || state.Positions[t.Symbol] != nil || state.Proposals[t.Symbol] != nil ||
		!seen.Trusted() || c.stall != "" {
		return nil
	}
	shadow := books.Shadow{Setup: uint8(q.setup), Decision: q.ID}
	switch {
	case t.decided.Gate == risk.GateVeto:
		shadow.Cause, shadow.Confidence = books.ShadowVetoed, q.answer.Confidence
	case t.decided.Gate == risk.GateFunding:
		shadow.Cause, shadow.Confidence = books.ShadowUnfunded, q.answer.Confidence
	case risk.ProbeDue(state.Patterns.Tokens[t.Symbol], q.setup, d.Exits, c.look.Time):
		shadow.Cause = books.ShadowProbe
	default:
		return nil
	}
	enterShadow(&shadow, c.look, seen, trade.Levels{}, d.stake)
	return d.books.Apply(&books.ShadowOpened{Symbol: t.Symbol, Shadow: shadow})
}

// enterShadow gives a shadow the entry and the costs that a buy would have now.
func enterShadow(
	shadow *books.Shadow, look *trade.ChainState, seen *trade.TokenState, levels trade.Levels, size float64,
) {
	shadow.Entry = trade.Entry{OpenedAt: look.Time, Reference: seen.Price, Peak: seen.Price, Levels: levels}
	shadow.Fees, shadow.Gas = look.RoundTripCost(seen, size)
	shadow.Gas, shadow.Size = min(shadow.Gas, 1), size
}

// exitShadows ends each shadow by the rules that would end a position.
func (d *decisions) exitShadows(c *cycle) (err error) {
	shadows := d.books.State().Shadows
	if len(shadows) == 0 {
		return nil
	}
	for _, t := range d.deciders {
		shadow := shadows[t.Symbol]
		if shadow == nil {
			continue
		}
		rules := risk.ShadowRules(d.Exits, d.Timeframe)
		reason, price := rules.Due(shadow.Entry, c.look.Tokens[t.index].ExitRange(), c.look.Time)
		if reason != trade.NoExit {
			err = errors.Join(err, d.closeShadow(c, t, reason, price))
		} else {
			err = errors.Join(err, d.exits.raisePeak(c.look, t.token, &shadow.Entry))
		}
	}
	return err
}

func (d *decisions) closeShadow(c *cycle, t *decider, reason trade.ExitReason, price float64) error {
	if !(price > 0) || !c.look.Tokens[t.index].Trusted() || c.stall != "" {
		return nil // an outage is no outcome
	}
	return d.books.Apply(&books.ShadowClosed{Symbol: t.Symbol, Time: c.look.Time, Price: price, Reason: reason})
}
