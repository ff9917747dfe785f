package decision

import "zqagent/trade"

const (
	rulesName       = "rules"
	rulesConfidence = 75
	rulesRSIMax     = 60
)

// Rules is a fixed entry rule, and no model: buy when flat, EMA-24 is above
// EMA-96 and RSI-14 is below 60. It leaves selling to the exit rules. It is a
// yardstick and a way to try the agent, not advice.
type Rules struct{}

// Name implements Provider.
func (Rules) Name() string { return rulesName }

// Begin implements Provider.
func (Rules) Begin(req *Request) (Answer, Pending) {
	a := Answer{Provider: rulesName, Action: trade.Hold}
	switch r := &req.Reading; {
	case req.Position() != nil:
		a.Reasoning = "a position is open, and the exit rules will close it"
	case r.EMAFast <= r.EMASlow:
		a.Reasoning = "EMA-24 is not above EMA-96"
	case r.RSI >= rulesRSIMax:
		a.Reasoning = "RSI-14 is not below 60"
	default:
		a.Action = trade.Buy
		a.Thesis = trade.Thesis{Confidence: rulesConfidence, Reasoning: "EMA-24 is above EMA-96 and RSI-14 is below 60", Pattern: "pullback in an uptrend"}
	}
	return a, nil
}
