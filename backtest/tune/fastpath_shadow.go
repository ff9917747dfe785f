package tune

import (
	"zqagent/agent/risk"
	"zqagent/market"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// openShadow follows on paper a buy that a gate held back, or probes a failed setup.
func (r *run) openShadow(t *token, gate string) {
	setup := t.setups[t.read-1]
	mayProbe := !r.keys.OwnExits() || t.question.buys
	if gate != risk.GateVeto && gate != risk.GateFunding &&
		!(mayProbe && risk.ProbeDue(t.scores, setup, r.settings.Exits, r.now)) {
		return
	}
	levels, size, buys := t.seeker.PaperBuy(new(r.flatAccount()), t.price, books.DustUSD/r.rate)
	if !buys {
		return
	}
	fees, gas := r.roundTripCost(t, size)
	entry := trade.Entry{OpenedAt: r.now, Reference: t.price, Peak: t.price, Levels: levels}
	t.shadowed, t.shadow = true, books.Shadow{Entry: entry, Setup: uint8(setup), Fees: fees, Gas: min(gas, 1)}
	if gate == risk.GateFunding {
		t.shadow.Cause = books.ShadowUnfunded
	}
}

func (r *run) exitShadow(t *token) {
	switch reason, price := r.shadowRules.Due(t.shadow.Entry, t.prices, r.now); {
	case reason == trade.NoExit:
		t.shadow.Peak = max(t.shadow.Peak, t.prices.High)
	case !t.stale:
		r.closeShadow(t, price)
	}
}

func (r *run) followShadow(t *token) {
	account := r.flatAccount()
	account.Hold(&t.shadow.Entry, r.stake/t.shadow.Reference, r.now, r.Period)
	if t.seeker.Decide(&account).SellsAll() {
		r.closeShadow(t, t.price)
		return
	}
	t.trail(&account, &t.shadow.Levels)
}

func (r *run) closeShadow(t *token, price float64) {
	outcome := t.shadow.Return(price)
	t.learn(market.Setup(t.shadow.Setup), outcome, r.now)
	if t.shadow.Cause == books.ShadowUnfunded {
		r.approved.Add(outcome)
	}
	t.shadowed = false
}

func (t *token) learn(setup market.Setup, outcome float64, now int64) {
	t.scores.Add(setup, outcome)
	t.scores.ScoredAt = now
}
