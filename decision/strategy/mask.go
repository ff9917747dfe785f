package strategy

import (
	"strings"

	"zqagent/decision/mask"
)

// Masked returns a copy from which a model cannot tell the token or the date. The
// token's prices are multiplied by scale. Amounts, volumes, other tokens' prices and
// numbers of unknown unit are hidden, as are expressions that may state one, and
// symbols become TOKEN, OTHER1 and so on wherever they stand as a word.
func (e *Explanation) Masked(scale float64) *Explanation {
	m := &masker{scale: scale, text: (&mask.Mask{Symbols: e.Symbols}).Renamer()}
	masked := &Explanation{Strategy: m.text(e.Strategy), Action: e.Action, Values: m.values(e.Values)}
	for _, rule := range e.Rules {
		masked.Rules = append(masked.Rules,
			Rule{m.value(rule.Value), rule.Joint, m.values(rule.Parts), m.values(rule.Terms)})
	}
	masked.Reason = m.text(e.Reason)
	for _, rule := range e.Rules {
		// A reason starts with the key that it is about, and may quote anything beneath it.
		if rule.StatesLevel && strings.HasPrefix(e.Reason, rule.Name+" ") {
			masked.Reason, _, _ = strings.Cut(masked.Reason, ":")
		}
	}
	return masked
}

type masker struct {
	scale float64
	text  func(string) string
}

func (m *masker) values(values []Value) (masked []Value) {
	for _, v := range values {
		masked = append(masked, m.value(v))
	}
	return masked
}

func (m *masker) value(v Value) Value {
	switch {
	case v.Number == nil || v.Unit == Number:
	case v.Unit == Price && v.Of == "" && isFinite(*v.Number*m.scale):
		v.Number = new(*v.Number * m.scale)
	default:
		v.Number, v.Hidden = nil, true
	}
	v.Needs = "" // it states true prices
	v.Name, v.Expression, v.Missing, v.Of = m.text(v.Name), m.text(v.Expression), m.text(v.Missing), m.text(v.Of)
	if v.StatesLevel {
		v.Expression = ""
		if v.Missing != "" {
			v.Missing = "it has no value"
		}
	}
	return v
}
