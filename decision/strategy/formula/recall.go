package formula

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// A value may read its own past, as in line: max(line[1] ?? 0, close * 0.9). The node for line[1]
// is then needed before the node for line exists. A recall stands there: a node without a
// dependency, into which the machine carries the value from one candle to the next.
var recall = &operation{
	name: "recall", lookback: linear{0, 1}, settling: eventSettling, dimension: unknownResult, remembers: true,
	lack: "has no earlier value yet; give it one with ??",
}

// recalled ties a recall to its value.
type recalled struct {
	namedValue
	// source is the value's node, or nil until that has been compiled.
	node, source *Node
	// at is where the past was first read.
	at scope
}

// ownPast returns a value as it was one candle ago, if the tree names one that depends on a value
// which is still being compiled. Otherwise it returns nil.
func (s scope) ownPast(tree ast.Node) *Node {
	identifier, named := tree.(*ast.IdentifierNode)
	if !named || s.values[identifier.Value] == nil {
		return nil
	}
	key := namedValue{identifier.Value, s.frame}
	if s.named[key] != nil {
		return nil
	}
	if i := slices.IndexFunc(s.recalls, func(r *recalled) bool { return r.namedValue == key }); i >= 0 {
		return s.recalls[i].node
	}
	if !s.reachesPending(key.name, map[string]bool{}) {
		return nil
	}
	truth, _ := s.givesTruth(tree, map[string]bool{})
	node := s.apply(&Node{op: recall, name: key.name + s.digest(), args: []*Node{s.field(timeField)}, Truth: truth})
	s.recalls = append(s.recalls, &recalled{namedValue: key, node: node, at: s})
	return node
}

func (g *Graph) reachesPending(name string, seen map[string]bool) bool {
	e := g.values[name]
	if e == nil || seen[name] {
		return false
	}
	seen[name] = true
	return slices.Contains(g.pending, name) || ast.Find(e.tree, func(n ast.Node) bool {
		identifier, named := n.(*ast.IdentifierNode)
		return named && g.reachesPending(identifier.Value, seen)
	}) != nil
}

// givesTruth tells from the text alone whether a tree gives true or false, or a number.
func (g *Graph) givesTruth(tree ast.Node, seen map[string]bool) (truth, known bool) {
	either := func(a, b ast.Node) (bool, bool) {
		if truth, known := g.givesTruth(a, seen); known {
			return truth, true
		}
		return g.givesTruth(b, seen)
	}
	switch n := tree.(type) {
	case *ast.IdentifierNode:
		if e := g.values[n.Value]; e != nil && !seen[n.Value] {
			seen[n.Value] = true
			return g.givesTruth(e.tree, seen)
		}
		return n.Value == "holding", g.values[n.Value] == nil
	case *ast.MemberNode:
		return g.givesTruth(n.Node, seen)
	case *ast.ConditionalNode:
		return either(n.Exp1, n.Exp2)
	case *ast.BinaryNode:
		if n.Operator == "??" {
			return either(n.Left, n.Right)
		}
		return arithmetic[n.Operator] == nil, true
	case *ast.UnaryNode:
		return n.Operator != "+" && n.Operator != "-", true
	case *ast.BoolNode:
		return true, true
	}
	name := calledName(tree)
	if args := children(tree); (name == "at" || name == "of") && len(args) == 2 {
		return g.givesTruth(args[1], seen)
	}
	return name == "crossover" || name == "crossunder", true
}

// digest stands for all that a recalled value can depend on, so that a search shares a recall
// only between settings in which it is the same.
func (g *Graph) digest() string {
	text := fmt.Append(nil, g.params)
	for _, name := range slices.Sorted(maps.Keys(g.values)) {
		text = fmt.Appendf(text, "%q%q", name, g.values[name].Text)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// resolveRecalls compiles the values whose past has been read. That may add further recalls.
func (g *Graph) resolveRecalls() {
	for i := 0; i < len(g.recalls); i++ {
		if r := g.recalls[i]; r.source == nil {
			r.source = r.node // so that it is resolved once
			r.at.working = &Working{}
			r.source = r.at.onMarket(r.at.value(r.name), r.at.tree)
		}
	}
}

// recallSteps returns the step that gives a recall its value, and the one that keeps the next.
// The second must run after all others.
func (m *Machine) recallSteps(n *Node, due *bool) (give, keep instruction) {
	r := m.graph.recalls[slices.IndexFunc(m.graph.recalls, func(r *recalled) bool { return r.node == n })]
	same := func(x, _, _ float64) float64 { return x }
	kept, source := new(missing), &m.values[r.source.slot]
	return instruction{due, same, &m.values[n.slot], kept, kept, kept},
		instruction{due, same, kept, source, source, source}
}

// Remembers reports whether a value can depend on candles of any age, and so on where history starts.
func (g *Graph) Remembers() bool {
	return slices.ContainsFunc(g.nodes, func(n *Node) bool { return n.op.remembers })
}
