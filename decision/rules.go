package decision

import (
	"encoding/json"
	"fmt"
	"strings"

	"zqagent/internal/plain"
	"zqagent/internal/strategy"
	"zqagent/trade"
)

const (
	rulesName       = "rules"
	rulesConfidence = 75
	rulesRSIMax     = 60
)

// Rules is no model. It does what the strategy says, or without one follows a
// fixed entry rule: buy when flat, EMA-24 is above
// EMA-96 and RSI-14 is below 60. It leaves selling to the exit rules. It is a
// yardstick and a way to try the agent, not advice.
type Rules struct {
	// Traced keeps the inputs with each decision, so that it can be verified, and
	// puts the numbers into the reason for a HOLD.
	// Without it Begin allocates nothing.
	Traced bool
}

// Name implements Provider.
func (Rules) Name() string { return rulesName }

// Begin implements Provider.
func (p Rules) Begin(req *Request) (Answer, Pending) {
	if req.Strategy != nil {
		return p.follow(req.Strategy), nil
	}
	inputs := RuleInputs{req.Reading.EMAFast, req.Reading.EMASlow, req.Reading.RSI, req.Position() != nil}
	a := inputs.answer()
	if p.Traced {
		recorded := inputs
		if a.Action == trade.Hold && !inputs.Holding {
			a.Reasoning = inputs.needs()
		}
		a.Trace, _ = json.Marshal(Task{Rule: &recorded, Done: true}) // only a reading that is no number fails
	}
	return a, nil
}

// follow answers as the strategy does.
func (p Rules) follow(advice *strategy.Advice) Answer {
	a := Answer{Provider: advice.Runner.Name(), Action: advice.Signal.Action, Thesis: trade.Thesis{Reasoning: advice.Signal.Reason}}
	if a.Action != trade.Hold {
		a.Confidence, a.Pattern = 100, a.Provider
	}
	if p.Traced {
		explained := advice.Explain()
		a.Reasoning = explained.Why
		a.Trace, _ = json.Marshal(Task{Strategy: explained, Done: true}) // an explanation always encodes
	}
	return a
}

// RuleInputs is what the rule looks at.
type RuleInputs struct {
	EMAFast float64 `json:"ema_24"`
	EMASlow float64 `json:"ema_96"`
	RSI     float64 `json:"rsi_14"`
	Holding bool    `json:"holding"`
}

func (r *RuleInputs) answer() Answer {
	a := Answer{Provider: rulesName, Action: trade.Hold}
	switch {
	case r.Holding:
		a.Reasoning = "a position is open, and the exit rules will close it"
	case r.EMAFast <= r.EMASlow:
		a.Reasoning = "EMA-24 is not above EMA-96"
	case r.RSI >= rulesRSIMax:
		a.Reasoning = "RSI-14 is not below 60"
	default:
		a.Action = trade.Buy
		a.Thesis = trade.Thesis{Confidence: rulesConfidence, Reasoning: "EMA-24 is above EMA-96 and RSI-14 is below 60", Pattern: "pullback in an uptrend"}
	}
	return a
}

// needs gives both sides of each condition that failed.
func (r *RuleInputs) needs() string {
	var failed []string
	if r.EMAFast <= r.EMASlow {
		failed = append(failed, fmt.Sprintf("EMA-24 %s must pass %s (EMA-96)", plain.Grouped(r.EMAFast), plain.Grouped(r.EMASlow)))
	}
	if r.RSI >= rulesRSIMax {
		failed = append(failed, fmt.Sprintf("RSI-14 %.1f must be under %d", r.RSI, rulesRSIMax))
	}
	return strings.Join(failed, ", and ")
}
