package agent

import (
	"cmp"

	"zqagent/internal/books"
	"zqagent/internal/learning"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

// openShadow follows on paper a buy that was held back. It also probes a failed
// setup that nobody proposes, since otherwise its veto could never lift.
func (a *Agent) openShadow(look *trade.Look, t *token) error {
	state, q, seen := a.books.State(), &t.question, &look.Tokens[t.index]
	if !a.Learning && !q.strategyBuys || state.Positions[t.Symbol] != nil || state.Shadows[t.Symbol] != nil || state.Proposals[t.Symbol] != nil ||
		seen.Stale != "" || a.stall != "" {
		return nil
	}
	shadow := books.Shadow{Setup: uint8(q.setup), Confidence: q.answer.Confidence, Decision: q.ID}
	switch scores := state.Patterns.Tokens[t.Symbol]; {
	case t.decided.Gate == risk.GateVeto:
		shadow.Cause = books.ShadowVetoed
	case t.decided.Gate == risk.GateFunding:
		shadow.Cause = books.ShadowUnfunded
	case q.strategyBuys && q.answer.Error != "":
		shadow.Cause, shadow.Confidence = books.ShadowUnanswered, 0
	case q.strategyBuys && (q.answer.Action != trade.Buy || t.decided.Gate == risk.GateConfidence):
		shadow.Cause, shadow.Confidence = books.ShadowDeclined, 0
	case !a.Learning || a.keys.ownExits() && !q.strategyBuys && (!a.hasModel() || a.confirms()):
		return nil // nobody else makes entries, and a strategy's exits say nothing of one that it would not make
	case scores.Verdict(q.setup) == learning.FailedSetup && risk.Minute(look.Time)-risk.Minute(scores.ScoredAt) >= risk.HoldingTime(a.Exits):
		shadow.Cause, shadow.Confidence = books.ShadowProbe, 0
	default:
		return nil
	}
	return a.startShadow(look, t, shadow)
}

// startShadow gives a shadow the entry, levels and costs that a buy would have now.
func (a *Agent) startShadow(look *trade.Look, t *token, shadow books.Shadow) error {
	seen, size := &look.Tokens[t.index], a.stake
	var levels trade.Levels
	if t.runner != nil {
		buy, err := t.runner.BuyAt(new(a.flatAccount()), seen.Price)
		if err != nil || buy.Stop >= seen.Price || buy.Size > 0 && buy.Size*look.BaseUSD.Float() < books.DustUSD {
			return nil //nolint:nilerr // There would have been no buy to follow.
		}
		levels.StopPrice, levels.TargetPrice, size = buy.Stop, buy.Target, cmp.Or(buy.Size, size)
	}
	enterShadow(&shadow, look, seen, levels, size)
	if t.runner != nil {
		shadow.Size = min(size, a.funds.Cash) // as its order would have been cut
	}
	return a.books.Apply(&books.ShadowOpened{Symbol: t.Symbol, Shadow: shadow})
}

func enterShadow(shadow *books.Shadow, look *trade.Look, seen *trade.TokenLook, levels trade.Levels, size float64) {
	shadow.Entry = trade.Entry{OpenedAt: look.Time, Reference: seen.Price, Peak: seen.Price, Levels: levels}
	shadow.Fees, shadow.Gas = look.RoundTripCost(seen, size)
	shadow.Gas, shadow.Size = min(shadow.Gas, 1), size
}

// exitShadow ends the token's shadow by the rules that would end a position.
func (a *Agent) exitShadow(look *trade.Look, t *token) error {
	shadow := a.books.State().Shadows[t.Symbol]
	if shadow == nil {
		return nil
	}
	reason, price := risk.ShadowRules(a.Exits, a.Timeframe).Due(shadow.Entry, exitRange(&look.Tokens[t.index]), look.Time)
	if reason == trade.NoExit {
		return a.followPeak(look, t, &shadow.Entry)
	}
	return a.closeShadow(look, t, reason, price)
}

func (a *Agent) closeShadow(look *trade.Look, t *token, reason trade.ExitReason, price float64) error {
	if !(price > 0) || look.Tokens[t.index].Stale != "" || a.stall != "" {
		return nil // an outage is no outcome
	}
	return a.books.Apply(&books.ShadowClosed{Symbol: t.Symbol, Time: look.Time, Price: price, Reason: reason})
}

// followShadow trails and ends a shadow by the strategy's own exits. A shadow has
// no size, so it ignores sales of part.
func (a *Agent) followShadow(t *token, shadow *books.Shadow, c *market.Candle) error {
	account := a.heldAccount(t, &shadow.Entry)
	account.Quantity = a.stake / shadow.Reference
	if signal := t.runner.Decide(&account); signal.Action == trade.Sell && signal.Share == 1 {
		return a.books.Apply(&books.ShadowClosed{Symbol: t.Symbol, Time: c.Time + a.period, Price: c.Close, Reason: trade.ExitSignal})
	}
	return a.trail(t, &account, &shadow.Levels)
}
