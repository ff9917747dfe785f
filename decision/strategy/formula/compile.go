package formula

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"zqagent/internal/plain"
)

var (
	arithmetic = map[string]*operation{
		"+": add, "-": subtract, "*": multiply, "/": divide, "%": remainder, "**": power, "^": power,
	}
	orderings   = map[string]*operation{">": above, "<": below, ">=": atLeast, "<=": atMost}
	equalities  = map[string]*operation{"==": equal, "!=": unequal}
	connectives = map[string]*operation{"and": and, "&&": and, "or": or, "||": or}
)

// Names returns the names that every strategy has.
func Names() []string {
	return slices.Concat(candleFields[:timeField], slices.Sorted(maps.Keys(calendar)), accountFields)
}

// Reserved returns those of the names that a file cannot give to a parameter or a value.
func Reserved() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return slices.Contains(unreserved, name) })
}

// compile returns the node of a tree that gives one number, or true or false.
func (s scope) compile(tree ast.Node) *Node {
	whole := s.working
	s.working = &Working{tree: tree}
	whole.parts = append(whole.parts, s.working)
	s.working.Node = s.build(tree)
	return s.working.Node
}

func (s scope) build(tree ast.Node) *Node {
	s.tree = tree
	s.visits++
	if s.visits > visitsMax && s.limited() {
		s.refuse(tree, "the strategy has more than %d terms once its lists and values are written out; "+
			"simplify it", visitsMax)
	}
	switch n := tree.(type) {
	case *ast.IntegerNode:
		return s.constant(float64(n.Value))
	case *ast.FloatNode:
		return s.constant(n.Value)
	case *ast.BoolNode:
		return s.truthConstant(verdict(n.Value, 0, 0))
	case *ast.IdentifierNode:
		return s.identifier(n.Value)
	case *ast.UnaryNode:
		return s.unary(n)
	case *ast.BinaryNode:
		return s.binary(n)
	case *ast.ConditionalNode:
		condition := s.condition(n.Cond)
		a, b := s.pair(n.Exp1, n.Exp2)
		return s.apply(&Node{op: choose, args: []*Node{condition, a, b}, Truth: a.Truth})
	case *ast.MemberNode:
		return s.index(n)
	case *ast.CallNode, *ast.BuiltinNode:
		return s.call()
	case *ast.PredicateNode:
		return s.compile(n.Node)
	case *ast.PointerNode:
		if s.item == nil || n.Name != "" || s.item.frame != nil && s.item.frame != s.frame {
			s.refuse(tree, "# stands for an item only in map(list, …), and under at() or of() only for a fixed number")
		}
		return s.item
	case *ast.ArrayNode:
		s.refuse(tree, listRemedy)
	}
	s.refuse(tree, "%s is text, where a number or a condition is needed; remove its quotes", brief(tree))
	return nil
}

const listRemedy = "a list cannot stand here; give it to min, max, mean or sum, or put it after in"

// numeric compiles a tree that must give a number.
func (s scope) numeric(tree ast.Node) *Node {
	n := s.compile(tree)
	if n.Truth {
		s.refuse(tree, "%s is true or false, where a number is needed; choose numbers with (condition ? 1 : 0)",
			brief(tree))
	}
	return n
}

// condition compiles a tree that must give true or false.
func (s scope) condition(tree ast.Node) *Node {
	n := s.compile(tree)
	if !n.Truth {
		s.refuse(tree, "%s is a number, where true or false is needed; compare it with something", brief(tree))
	}
	return n
}

// pair compiles two trees that must be of one type.
func (s scope) pair(first, second ast.Node) (a, b *Node) {
	a = s.compile(first)
	if a.Truth {
		return a, s.condition(second)
	}
	return a, s.numeric(second)
}

// onMarket refuses a node that has no past, and no value for another token.
func (s scope) onMarket(n *Node, tree ast.Node) *Node {
	if n.OnAccount {
		s.refuse(tree, "%s depends on the account or the position, which have no history; "+
			"use only candles and inputs here", brief(tree))
	}
	return n
}

// whole compiles a tree that must give a fixed whole number within bounds.
func (s scope) whole(tree ast.Node, what string, first, last int) int {
	x, fixed := s.numeric(tree).Constant()
	switch {
	case !fixed:
		s.refuse(tree, "%s must be a fixed number or a parameter, and %s is not", what, brief(tree))
	case x < float64(first) || x > float64(last):
		s.refuse(tree, "%s is %.10g; it must be from %d to %d", what, x, first, last)
	case x != math.Trunc(x):
		s.refuse(tree, "%s is %.10g; it must be a whole number, which round() gives", what, x)
	}
	return int(x)
}

func (s scope) identifier(name string) *Node {
	n := s.lookUp(name)
	if n.onConfidence && !s.sizes {
		s.refuse(s.tree, "only size may use confidence, since a model answers after the other keys are known")
	}
	return n
}

func (s scope) lookUp(name string) *Node {
	if x, ok := s.params[name]; ok {
		return s.constant(x)
	}
	if s.values[name] != nil {
		return s.value(name)
	}
	if i := slices.Index(candleFields[:timeField], name); i >= 0 {
		return s.field(i)
	}
	if part, ok := calendar[name]; ok {
		return s.number(part.op, s.field(timeField))
	}
	if i := slices.Index(accountFields, name); i >= 0 {
		s.usesAccount, s.usesPeak = true, s.usesPeak || name == "peak"
		return s.nodes[i]
	}
	if f, ok := functions[name]; ok {
		s.refuse(s.tree, "%s is a function; write %s(%s)", name, name, f.arguments)
	}
	known := slices.Concat(slices.Sorted(maps.Keys(s.params)), slices.Sorted(maps.Keys(s.values)),
		Names(), []string{"true", "false"})
	s.refuse(s.tree, "unknown name %s%s", brief(s.tree),
		plain.DidYouMean(name, known, "define it under params or values, or see docs/strategies.md"))
	return nil
}

func (s scope) field(index int) *Node {
	if index == volumeField && !s.NeedsVolumeOf(s.frame.symbol) {
		s.volumes = append(s.volumes, s.frame.symbol)
	}
	return s.frame.leaves[index]
}

// value compiles a named value, once for each frame that uses it.
func (s scope) value(name string) *Node {
	key := namedValue{name, s.frame}
	if known := s.named[key]; known != nil {
		s.working.parts = append(s.working.parts, known)
		return known.Node
	}
	if i := slices.Index(s.pending, name); i >= 0 {
		s.refuse(s.tree, "%s depends on itself (%s → %[1]s); "+
			"a value may use its own past, as in %[1]s[1], but not its present",
			name, strings.Join(s.pending[i:], " → "))
	}
	s.pending = append(s.pending, name)
	e := s.values[name]
	n := scope{Graph: s.Graph, expression: e, frame: s.frame, sizes: true, working: s.working}.compile(e.tree)
	s.pending, s.named[key] = s.pending[:len(s.pending)-1], s.working.parts[0]
	if len(s.pending) == 0 {
		s.resolveRecalls()
	}
	return n
}

func (s scope) unary(n *ast.UnaryNode) *Node {
	switch n.Operator {
	case "+":
		return s.numeric(n.Node)
	case "-":
		return s.number(negate, s.numeric(n.Node))
	}
	operand := s.compile(n.Node)
	if !operand.Truth {
		s.refuse(n, "%s applies to the number %s; put the comparison in brackets, as in not (a > b)",
			n.Operator, brief(n.Node))
	}
	return s.truth(not, operand)
}

func (s scope) binary(n *ast.BinaryNode) *Node {
	switch sign := n.Operator; {
	case arithmetic[sign] != nil:
		return s.number(arithmetic[sign], s.numeric(n.Left), s.numeric(n.Right))
	case orderings[sign] != nil:
		return s.truth(orderings[sign], s.numeric(n.Left), s.numeric(n.Right))
	case connectives[sign] != nil:
		return s.truth(connectives[sign], s.condition(n.Left), s.condition(n.Right))
	case equalities[sign] != nil:
		a, b := s.pair(n.Left, n.Right)
		s.checkCalendar(a, b, n.Right)
		return s.truth(equalities[sign], a, b)
	case sign == "??":
		a, b := s.pair(n.Left, n.Right)
		return s.apply(&Node{op: fallback, args: []*Node{a, b}, Truth: a.Truth})
	case sign == "in":
		return s.membership(s.numeric(n.Left), n.Right)
	case sign == "..":
		s.refuse(n, "a range can stand only after in, as in: hour in 9..17")
	}
	s.refuse(n, "%s is not part of the strategy language; see docs/strategies.md", n.Operator)
	return nil
}

// checkCalendar refuses weekday == 0, which would silently never hold.
func (s scope) checkCalendar(x, wanted *Node, at ast.Node) {
	part, isCalendar := calendar[x.op.name]
	if value, fixed := wanted.Constant(); isCalendar && fixed && (value < part.first || value > part.last) {
		s.refuse(at, "%s is never %g; it runs from %s", x.op.name, value, part.span)
	}
}

func (s scope) membership(x *Node, among ast.Node) *Node {
	if span, ok := among.(*ast.BinaryNode); ok && span.Operator == ".." {
		return s.truth(and, s.truth(atLeast, x, s.numeric(span.Left)), s.truth(atMost, x, s.numeric(span.Right)))
	}
	if !isList(among) {
		s.refuse(among, "in needs a list or a range, such as [1, 15] or 9..17")
	}
	found := s.truthConstant(0)
	for _, item := range s.numbers(among) {
		s.checkCalendar(x, item, among)
		found = s.truth(or, found, s.truth(equal, x, item))
	}
	return found
}

func isList(tree ast.Node) bool {
	_, written := tree.(*ast.ArrayNode)
	return written || calledName(tree) == "map"
}

// numbers compiles a list of numbers, or one number as a list of one.
func (s scope) numbers(tree ast.Node) (items []*Node) {
	if !isList(tree) {
		return []*Node{s.numeric(tree)}
	}
	parts := children(tree)
	if calledName(tree) == "map" {
		for _, item := range s.numbers(parts[0]) {
			s.item = item
			items = append(items, s.numeric(parts[1]))
		}
		return items
	}
	if len(parts) == 0 {
		s.refuse(tree, "the list is empty; put a number in it")
	}
	for _, part := range parts {
		items = append(items, s.numeric(part))
	}
	return items
}

// index compiles x[n].
func (s scope) index(n *ast.MemberNode) *Node {
	if _, dotted := n.Property.(*ast.StringNode); dotted {
		s.refuse(n, `values have no fields; another token's price is of("WBTC", close)`)
	}
	if last := s.ownPast(n.Node); last != nil {
		return s.earlier(last, s.whole(n.Property, "the index of a value's own past", 1, periodMax)-1)
	}
	x := s.onMarket(s.compile(n.Node), n.Node)
	if candles, fixed := s.numeric(n.Property).Constant(); fixed && candles < 0 {
		s.refuse(n.Property, "the index is %.10g, which would look into the future; [1] is one candle ago", candles)
	}
	return s.earlier(x, s.whole(n.Property, "the index", 0, periodMax))
}
