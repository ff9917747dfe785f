package fastpath

import (
	"cmp"

	"zqagent/internal/books"
	"zqagent/internal/learning"
	"zqagent/internal/risk"
	"zqagent/market"
	"zqagent/trade"
)

// shadow is a buy that was held back, and is followed on paper so that its setup is scored.
type shadow struct {
	trade.Entry
	setup     market.Setup
	fees, gas float64
	unfunded  bool
}

func (r *run) openShadow(t *token, gate string) {
	setup := t.setups[t.read-1]
	if gate != risk.GateVeto && gate != risk.GateFunding {
		due := risk.Minute(r.now)-risk.Minute(t.scores.ScoredAt) >= risk.HoldingTime(r.settings.Exits)
		if r.ownExits && !t.question.buys || !due || t.scores.Verdict(setup) != learning.FailedSetup {
			return
		}
	}
	terms, err := t.seeker.BuyAt(new(r.flatAccount()), t.price)
	if err != nil || terms.Stop >= t.price || terms.Size > 0 && terms.Size*r.rate < books.DustUSD {
		return
	}
	fees, gas := r.roundTripCost(cmp.Or(terms.Size, r.stake))
	entry := trade.Entry{OpenedAt: r.now, Reference: t.price, Peak: t.price, Levels: trade.Levels{StopPrice: terms.Stop, TargetPrice: terms.Target}}
	t.shadowed, t.shadow = true, shadow{entry, setup, fees, min(gas, 1), gate == risk.GateFunding}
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
	account := r.heldAccount(&t.shadow.Entry)
	account.Quantity = r.stake / t.shadow.Reference
	if sellsAll(t.seeker.Decide(&account)) {
		r.closeShadow(t, t.price)
		return
	}
	t.trail(&account, &t.shadow.Levels)
}

func (r *run) closeShadow(t *token, price float64) {
	s := &t.shadow
	outcome := float64(price/s.Reference*(1-s.fees)) - 1 - s.gas
	t.learn(s.setup, outcome, r.now)
	if s.unfunded {
		r.approved.Add(outcome)
	}
	t.shadowed = false
}

func (t *token) learn(setup market.Setup, outcome float64, now int64) {
	t.scores.Add(setup, outcome)
	t.scores.ScoredAt = now
}
