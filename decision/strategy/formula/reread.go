package formula

import (
	"math"
	"slices"
	"strings"

	"zqagent/internal/lists"
)

// Reread takes the inputs afresh between two candles, and computes again whatever has no memory.
// Indicators, and the values of other frames, stay as they were at the last close.
func (m *Machine) Reread() {
	forgets := map[*float64]bool{}
	for _, n := range m.graph.nodes {
		forgets[&m.values[n.slot]] = m.graph.rereads(n)
	}
	for _, in := range m.marketSteps {
		if forgets[in.result] {
			*in.result = in.compute(*in.a, *in.b, *in.c)
		}
	}
}

func (g *Graph) rereads(n *Node) bool {
	return n.frame == g.own && (n.op == outsideInput || n.op.pure != nil)
}

// NeedsPastOf reports whether an input reaches a node that Reread leaves as it is.
func (g *Graph) NeedsPastOf(input string) bool {
	reached := map[*Node]bool{}
	for _, n := range g.nodes {
		reached[n] = n.op == outsideInput && strings.EqualFold(n.name, input) ||
			slices.ContainsFunc(n.args, func(arg *Node) bool { return reached[arg] })
		if reached[n] && !g.rereads(n) {
			return true
		}
	}
	return slices.ContainsFunc(g.recalls, func(r *recalled) bool { return reached[r.source] })
}

// LacksInput reports whether a node has no value because one of some inputs has none.
func (m *Machine) LacksInput(n *Node, inputs []string) bool {
	if len(inputs) == 0 || !math.IsNaN(m.Value(n)) {
		return false
	}
	cause := m.Cause(n)
	return cause.op == outsideInput && lists.ContainsFold(inputs, cause.name)
}
