package decision

import (
	"encoding/json"

	"zqagent/trade"
)

const (
	// RulesName is the name of the provider that uses no model.
	RulesName = "rules"
	// fallbackConfidence is that of a buy by the fallback strategy. Any other strategy's is 100.
	fallbackConfidence = 75
)

// Rules is the provider that follows the strategy, without a model.
type Rules struct {
	// Traced keeps the strategy's explanation with each decision, and puts its numbers into the
	// reason. Without it Begin allocates nothing.
	Traced bool
}

// Name implements Provider.
func (Rules) Name() string { return RulesName }

// Begin implements Provider.
func (p Rules) Begin(req *Request) (Answer, Pending) {
	advice := req.Strategy
	program := advice.Runner.Program()
	a := Answer{
		Provider: program.Name, Action: advice.Signal.Action, Thesis: trade.Thesis{Reasoning: advice.Signal.Reason},
	}
	if program.IsFallback {
		a.Provider = RulesName
	}
	switch {
	case a.Action == trade.Hold:
	case program.IsFallback:
		a.Confidence, a.Pattern = fallbackConfidence, "pullback in an uptrend"
	default:
		a.Confidence, a.Pattern = 100, program.Name
	}
	if p.Traced {
		task := Task{Strategy: advice.Explain(), Done: true}
		a.Reasoning = task.Strategy.Why
		if program.IsFallback {
			task.Rule = &RuleInputs{req.Reading.EMAFast, req.Reading.EMASlow, req.Reading.RSI, advice.Account.Holding}
		}
		a.Trace, _ = json.Marshal(task) // only a reading that is no number fails
	}
	return a, nil
}

// RuleInputs are stored with a decision of the fallback strategy, so that it can be
// verified without its candles.
type RuleInputs struct {
	EMAFast float64 `json:"ema_24"`
	EMASlow float64 `json:"ema_96"`
	RSI     float64 `json:"rsi_14"`
	Holding bool    `json:"holding"`
}

// advice is what those inputs call for.
func (r *RuleInputs) advice() Advice {
	if !r.Holding && r.EMAFast > r.EMASlow && r.RSI < 60 {
		return Advice{trade.Buy, trade.Thesis{Confidence: fallbackConfidence}}
	}
	return Advice{Action: trade.Hold}
}
