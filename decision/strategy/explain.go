package strategy

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"zqagent/internal/plain"
	"zqagent/trade"
)

// needsTextMax is how many characters say what a condition lacks: room for some forty comparisons.
const needsTextMax = 2000

// Explanation is how a strategy saw one candle and one account. It holds no NaN,
// and survives being written as JSON and read back.
type Explanation struct {
	Strategy string       `json:"strategy"`
	Action   trade.Action `json:"action"`
	Reason   string       `json:"reason"`
	// Why is the reason for a HOLD with its numbers, and otherwise the same as Reason.
	// Masked leaves it out.
	Why string `json:"why,omitempty"`
	// Values are the named ones, in the file's order.
	Values []Value `json:"values,omitempty"`
	Rules  []Rule  `json:"rules"`
	// Symbols are the token's own, and then those that of() names.
	Symbols []string `json:"symbols,omitempty"`
}

// Value is the result of an expression. It has exactly one of Number, Truth, Missing and Hidden.
type Value struct {
	// Name is empty for a part or a term of a rule.
	Name       string `json:"name,omitempty"`
	Expression string `json:"expression,omitempty"`
	Unit       Unit   `json:"unit"`
	// Of names the token of a price or a volume that is not the traded token's.
	Of string `json:"of,omitempty"`

	Number *float64 `json:"number,omitempty"`
	Truth  *bool    `json:"truth,omitempty"`
	// Needs gives both sides of each comparison that keeps a condition false, or a weight at 0.
	Needs string `json:"needs,omitempty"`
	// Missing says why there is no value.
	Missing string `json:"missing,omitempty"`
	// Hidden is set where Masked has removed a number.
	Hidden bool `json:"hidden,omitempty"`
	// StatesLevel is set when a number in the expression may be a price, an amount or a volume.
	StatesLevel bool `json:"states_level,omitempty"`
}

// Rule is the result of one key. Its Name is the key.
type Rule struct {
	Value
	// Parts are the outermost parts of a condition that has several, and Joint is "and" or "or".
	Joint string  `json:"joint,omitempty"`
	Parts []Value `json:"parts,omitempty"`
	// Terms are what a size or a weight came from.
	Terms []Value `json:"terms,omitempty"`
}

// Explain shows the working of Decide.
func (r *Runner) Explain(a *Account) *Explanation { return r.explain(a, r.Decide(a)) }

func (r *Runner) explain(a *Account, signal Signal) *Explanation {
	r.show(a)
	e := &Explanation{
		Strategy: r.program.Name, Action: signal.Action, Reason: signal.Reason, Why: r.why(a, signal),
		Symbols: slices.Concat([]string{r.symbol}, r.program.Others()),
	}
	for _, t := range r.program.named {
		e.Values = append(e.Values, r.explainTerm(t))
	}
	for k, rule := range r.program.rules {
		if rule != nil {
			e.Rules = append(e.Rules, r.explainRule(key(k), a))
		}
	}
	return e
}

// why puts the numbers into the reason for a HOLD. Decide leaves them out, since it must
// allocate nothing.
func (r *Runner) why(a *Account, signal Signal) string {
	if signal.Action != trade.Hold {
		return signal.Reason
	}
	for _, k := range [...]key{enterKey, exitKey} {
		if rule := r.program.rules[k]; rule != nil {
			if _, reason := rule.judge(r.machine); reason == signal.Reason && r.value(k) == 0 {
				return rule.name + " does not hold: " + r.needs(rule.term)
			}
		}
	}
	switch weight := r.program.weight; {
	case signal.ZeroWeight && r.machine.Value(weight.node) < 0:
		return fmt.Sprintf("%s: %s comes to %s", signal.Reason, plain.Line(weight.text, reasonTextMax),
			plain.Grouped(r.machine.Value(weight.node)))
	case signal.ZeroWeight:
		return signal.Reason + ": " + cmp.Or(r.needs(weight.term), plain.Line(weight.text, reasonTextMax))
	case signal.Reason == r.program.nearWeight:
		t := r.allotment(a)
		return fmt.Sprintf("%s: it asks for %s, and %s is held", signal.Reason, plain.Grouped(t.wanted),
			plain.Grouped(t.held))
	}
	return signal.Reason
}

func (r *Runner) needs(t term) string { return plain.Line(r.machine.Needs(t.working), needsTextMax) }

func (r *Runner) explainTerm(t term) Value {
	v := Value{Name: t.name, Expression: t.text, StatesLevel: t.node.StatesLevel()}
	v.Unit, v.Of = t.node.Unit()
	switch x := r.machine.Value(t.node); {
	case math.IsNaN(x):
		v.Missing = r.program.graph.Lack(r.machine.Cause(t.node))
	case t.node.Truth:
		v.Truth, v.Needs = new(x == 1), r.needs(t)
	default:
		v.Number = &x
	}
	return v
}

func (r *Runner) explainRule(k key, a *Account) Rule {
	if k == stopKey || k == targetKey || !a.Holding && (k == takeKey || k == addKey) {
		r.showBuy(a)
	} else {
		r.show(a)
	}
	rule := r.program.rules[k]
	shown := Rule{Value: r.explainTerm(rule.term)}
	// The key says what the result measures, whatever it was computed from.
	if wanted := keys[k].unit; shown.Unit != wanted || shown.Of != "" {
		_, fixed := rule.node.Constant()
		shown.StatesLevel = wanted != Number || !fixed
		shown.Unit, shown.Of = wanted, ""
	}
	if rule == r.program.weight {
		shown.Needs = r.needs(rule.term)
	}
	if len(rule.parts) > 1 {
		shown.Joint, shown.Needs = "and", "" // each part has its own
		if rule.either {
			shown.Joint = "or"
		}
		for _, p := range rule.parts {
			shown.Parts = append(shown.Parts, r.explainTerm(p.term))
		}
	}
	if k == sizeKey || rule == r.program.weight {
		for _, t := range rule.terms {
			shown.Terms = append(shown.Terms, r.explainTerm(t))
		}
	}
	if t := r.allotment(a); rule == r.program.weight && isFinite(t.wanted+t.held) {
		whole := "this token's slice of equity"
		if k == portfolioKey {
			whole = "equity, scaled so that the shares sum to at most 1"
		}
		shown.Terms = append(shown.Terms,
			Value{Name: whole, Unit: Amount, Number: &t.slice},
			Value{Name: "to hold", Unit: Amount, Number: &t.wanted},
			Value{Name: "held now", Unit: Amount, Number: &t.held})
	}
	return shown
}

// Result writes the value alone: a number, "true", "false", "missing" or "hidden".
func (v Value) Result() string {
	switch {
	case v.Number != nil:
		return plain.Number(*v.Number)
	case v.Truth != nil:
		return fmt.Sprint(*v.Truth)
	case v.Hidden:
		return "hidden"
	}
	return "missing"
}

// String writes the value with its name and expression, as in "room = 3 * atr(14) = 212.4"
// or "close > top is false; close 2,224 must pass 2,617 (top)".
func (v Value) String() string {
	if v.Needs != "" {
		return v.statement() + "; " + v.Needs
	}
	return v.statement()
}

func (v Value) statement() string {
	label, result := cmp.Or(v.Name, v.Expression, "a hidden expression"), v.Result()
	switch working := v.Name != "" && v.Expression != "" && v.Expression != result; {
	case v.Missing != "":
		return label + " is missing: " + v.Missing
	case v.Number == nil && working:
		return label + " is " + result + ": " + v.Expression
	case v.Number == nil:
		return label + " is " + result
	case working:
		return label + " = " + v.Expression + " = " + result
	}
	return label + " = " + result
}

// Lines writes the values and the rules as plain text. Parts and terms are indented.
func (e *Explanation) Lines() []string { return e.LinesBy(Value.String) }

// LinesBy is Lines with another way to write a value, which it calls once a line.
func (e *Explanation) LinesBy(write func(Value) string) (lines []string) {
	for _, v := range e.Values {
		lines = append(lines, plain.Flat(write(v)))
	}
	for _, rule := range e.Rules {
		head := rule.Value
		if len(rule.Parts) > 0 {
			head.Expression = "" // its parts follow
		}
		line := write(head)
		if rule.Joint != "" {
			line += map[string]string{"and": "; it needs all of:", "or": "; it needs one of:"}[rule.Joint]
		}
		lines = append(lines, plain.Flat(line))
		for _, v := range slices.Concat(rule.Parts, rule.Terms) {
			lines = append(lines, "  "+plain.Flat(write(v)))
		}
	}
	return lines
}
