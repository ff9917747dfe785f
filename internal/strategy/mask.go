package strategy

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

// Masked returns a copy from which a model cannot tell the token or the date. The
// token's prices are multiplied by scale. Amounts, volumes, other tokens' prices and
// numbers of unknown unit are hidden, as are expressions that may state one, and
// symbols become TOKEN, OTHER1 and so on wherever they stand as a word.
func (e *Explanation) Masked(scale float64) *Explanation {
	m := &masker{scale: scale, symbols: lists.Map(e.Symbols, symbolPattern)}
	masked := &Explanation{Strategy: m.text(e.Strategy), Action: e.Action, Values: m.values(e.Values)}
	for _, rule := range e.Rules {
		masked.Rules = append(masked.Rules, Rule{m.value(rule.Value), rule.Joint, m.values(rule.Parts), m.values(rule.Terms)})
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
	scale   float64
	symbols []*regexp.Regexp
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
	v.Name, v.Expression, v.Missing, v.Of = m.text(v.Name), m.text(v.Expression), m.text(v.Missing), m.text(v.Of)
	if v.StatesLevel {
		v.Expression = ""
		if v.Missing != "" {
			v.Missing = "it has no value"
		}
	}
	return v
}

// text replaces the symbols in it.
func (m *masker) text(text string) string {
	for i, symbol := range m.symbols {
		name := "TOKEN"
		if i > 0 {
			name = fmt.Sprint("OTHER", i)
		}
		text = symbol.ReplaceAllString(text, "${1}"+name+"${2}")
	}
	return text
}

var wrapped = regexp.MustCompile(`^(?i:w|cb)(.{3,})$`)

// symbolPattern matches a symbol as a word, wrapped or bare: btc_trend gives away WBTC too.
func symbolPattern(symbol string) *regexp.Regexp {
	bare := wrapped.ReplaceAllString(cmp.Or(plain.Flat(symbol), "TOKEN"), "$1")
	return regexp.MustCompile(`(?i)(\b|_|\d)(?:w|cb)?` + regexp.QuoteMeta(bare) + `(\b|_|\d|usd)`)
}
