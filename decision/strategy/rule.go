package strategy

import (
	"zqagent/decision/strategy/formula"
	"zqagent/internal/plain"
)

// reasonTextMax is how many characters of an expression a reason quotes.
const reasonTextMax = 200

// rule is the compiled expression of a key. Its reasons are worded ahead, so that a
// decision allocates nothing.
type rule struct {
	term
	// parts are a condition's outermost "and" parts, or with either its "or" parts.
	parts  []part
	either bool
	// terms are what a number is computed from.
	terms []term

	// holds and fails are the reasons that concern the whole expression.
	holds, fails string
	// lacks has a reason for each node at which a missing value can arise.
	lacks map[*formula.Node]string
}

// part is a part of a condition, with the reason to give when it settles the whole.
type part struct {
	term
	settles string
}

func newRule(graph *formula.Graph, k key, e *formula.Expression) (*rule, error) {
	compile := func(expressions ...*formula.Expression) (terms []term, err error) {
		for _, e := range expressions {
			working, err := graph.Compile(e, k == sizeKey)
			if err != nil {
				return nil, err
			}
			terms = append(terms, term{text: e.Text, node: working.Node, working: working})
		}
		return terms, nil
	}
	whole, err := compile(e)
	if err != nil {
		return nil, err
	}
	r := &rule{term: whole[0]}
	r.name = keys[k].name
	if err := checkResult(graph, k, e, r.node); err != nil {
		return nil, err
	}
	if !r.node.Truth {
		r.terms, err = compile(e.Terms()...)
		return r, err
	}
	split, either := e.Parts()
	parts, err := compile(split...)
	for _, t := range parts {
		r.parts = append(r.parts, part{term: t})
	}
	r.either = either
	return r, err
}

// checkResult refuses an expression that can be seen never to give what its key needs.
func checkResult(graph *formula.Graph, k key, e *formula.Expression, node *formula.Node) error {
	wanted := keys[k].unit
	value, fixed := node.Constant()
	switch {
	case wanted == Boolean && !node.Truth:
		return e.Errorf("it gives a number, where true or false is needed; compare it with something")
	case wanted != Boolean && node.Truth:
		return e.Errorf("it gives true or false, where a number is needed; choose numbers, in quotes, " +
			"as in 'condition ? 1 : 0'")
	case (wanted == Price || wanted == Amount) && fixed && value <= 0:
		return e.Errorf("it is %g; it must be greater than 0", value)
	case wanted != Number:
		return nil
	}
	for _, branch := range e.Branches() {
		working, err := graph.Compile(branch, false)
		if err != nil {
			return err
		}
		if share, fixed := working.Node.Constant(); fixed && (share < 0 || share > 1) {
			return branch.Errorf("%g is not a share; write one from 0 to 1, such as 0.5 for half", share)
		}
	}
	return nil
}

func (r *rule) prepareReasons(graph *formula.Graph) {
	quote := func(t term) string { return plain.Line(t.text, reasonTextMax) }
	r.holds, r.fails = r.name+" holds: "+quote(r.term), r.name+" does not hold: "+quote(r.term)+" is false"
	if r.either {
		r.fails = r.name + " does not hold: every part of " + quote(r.term) + " is false"
	}
	for i := range r.parts {
		p := &r.parts[i]
		p.settles = r.name + " does not hold: " + quote(p.term) + " is false"
		if r.either {
			p.settles = r.name + " holds: " + quote(p.term)
		}
	}
	r.lacks = map[*formula.Node]string{}
	r.node.Walk(func(n *formula.Node) bool {
		if _, fixed := n.Constant(); !fixed {
			r.lacks[n] = r.name + " has no value: " + graph.Lack(n)
		}
		return true
	})
}

// lack says why the rule, or a node in it, has no value.
func (r *rule) lack(m *formula.Machine, n *formula.Node) string { return r.lacks[m.Cause(n)] }

// judge returns whether a condition holds, and why it does or does not.
func (r *rule) judge(m *formula.Machine) (holds bool, reason string) {
	value := m.Value(r.node)
	if value != 0 && value != 1 {
		return false, r.lack(m, r.node)
	}
	holds = value == 1
	if holds == r.either { // one true part settles "or", and one false part "and"
		for i := range r.parts {
			if p := &r.parts[i]; m.Value(p.node) == value {
				return holds, p.settles
			}
		}
	}
	if holds {
		return true, r.holds
	}
	return false, r.fails
}
