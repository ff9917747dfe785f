package decision

import (
	"encoding/json"

	"zqagent/trade"
)

const (
	rulesName       = "rules"
	rulesConfidence = 75
	rulesRSIMax     = 60
)

// Rules is a fixed entry rule, and no model: buy when flat, EMA-24 is above
// EMA-96 and RSI-14 is below 60. It leaves selling to the exit rules. It is a
// yardstick and a way to try the agent, not advice.
type Rules struct {
	// Traced keeps the inputs with each decision, so that it can be verified.
	// Without it Begin allocates nothing.
	Traced bool
}

// Name implements Provider.
func (Rules) Name() string { return rulesName }

// Begin implements Provider.
func (p Rules) Begin(req *Request) (Answer, Pending) {
	inputs := RuleInputs{req.Reading.EMAFast, req.Reading.EMASlow, req.Reading.RSI, req.Position() != nil}
	a := inputs.answer()
	if p.Traced {
		recorded := inputs
		a.Trace, _ = json.Marshal(Task{Rule: &recorded, Done: true}) // only a reading that is no number fails
	}
	return a, nil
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
