package formula

import "math"

// outlook is what a node could come to, given which values exist and whatever they are.
type outlook struct {
	// canBeTrue also stands for a number other than 0.
	canBeTrue, canBeFalse bool
	// complete is set when it has a value, and so has all that it depends on.
	complete bool
	// fixed is set when no candle can change it: a constant, or a fact about the position.
	fixed bool
}

// CanHold reports whether enough values exist for a condition to be true, or a number
// other than 0. Having a value is not enough: "a and b" is false whenever a is, and cannot
// be true while b is missing.
func (m *Machine) CanHold(root *Node) bool {
	if m.outlooks == nil {
		m.outlooks = make([]outlook, len(m.values))
	}
	for _, n := range m.graph.nodes[:root.slot+1] { // a node follows its arguments
		m.outlooks[n.slot] = m.outlookOf(n)
	}
	o := m.outlooks[root.slot]
	return o.canBeTrue || o.complete || m.Value(root) > 0
}

func (m *Machine) outlookOf(n *Node) outlook {
	value := m.Value(n)
	exists := !math.IsNaN(value)
	o := outlook{complete: exists, fixed: n.frame == nil || n.OnAccount && (n.op != leaf || n.ReadsMoreThanFunds())}
	usable := exists
	for _, arg := range n.args {
		a := m.outlooks[arg.slot]
		o.complete, o.fixed = o.complete && a.complete, o.fixed && a.fixed
		// An argument may be missing from a node that has a value, as in "x ?? 0".
		usable = usable && (a.canBeTrue || a.complete || math.IsNaN(m.Value(arg)))
	}
	arg := func(i int) outlook { return m.outlooks[n.args[i].slot] }
	switch {
	case o.fixed:
		o.canBeTrue, o.canBeFalse = exists && value != 0, value == 0
	case n.op == and:
		o.canBeTrue, o.canBeFalse = arg(0).canBeTrue && arg(1).canBeTrue, arg(0).canBeFalse || arg(1).canBeFalse
	case n.op == or:
		o.canBeTrue, o.canBeFalse = arg(0).canBeTrue || arg(1).canBeTrue, arg(0).canBeFalse && arg(1).canBeFalse
	case n.op == not:
		o.canBeTrue, o.canBeFalse = arg(0).canBeFalse, arg(0).canBeTrue
	case n.op == choose:
		o.canBeTrue = arg(0).canBeTrue && arg(1).canBeTrue || arg(0).canBeFalse && arg(2).canBeTrue
		o.canBeFalse = arg(0).canBeTrue && arg(1).canBeFalse || arg(0).canBeFalse && arg(2).canBeFalse
	default:
		o.canBeTrue, o.canBeFalse = usable, exists
	}
	return o
}
