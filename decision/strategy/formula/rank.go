package formula

import (
	"cmp"
	"math"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// rank(x) is written out as x for every traded token, and a count of those that are ahead. A graph
// must therefore know those tokens. One that does not has a stand-in for them, which finds every
// fault that the real ones would, and its ranks are missing.

// RankedMax is the most tokens that rank() compares.
const RankedMax = 50

const standIn = "?"

var (
	// isAhead is 1 if another token's value comes before ours, and 0 if it does not or is missing.
	isAhead = pure("ahead", plainResult, "", func(ours, theirs, winsTie float64) float64 {
		switch {
		case math.IsNaN(ours):
			return missing
		case theirs == ours:
			return winsTie
		case theirs > ours:
			return 1
		}
		return 0
	})
	// precedes is 1 if the symbol in its name sorts before that of its frame. The machine supplies it.
	precedes = &operation{name: "precedes", dimension: plainResult}
	unranked = pure("unranked", plainResult, "does not know which tokens are traded",
		func(_, _, _ float64) float64 { return missing })
)

// rankedTree is the argument of a rank() in one frame. It is compiled once, however deep ranks are nested.
type rankedTree struct {
	tree  ast.Node
	frame *frame
	item  *Node
}

// Among names the traded tokens. It must come before any expression is compiled. The limits
// on a graph's size then no longer hold, so those expressions must have compiled without it.
func (g *Graph) Among(traded []string) { g.traded = traded }

func (g *Graph) limited() bool { return g.traded == nil }

// Ranks reports whether any expression calls rank().
func (g *Graph) Ranks() bool { return g.ranked != nil }

func (c call) rank() *Node {
	if c.ranked == nil {
		c.ranked = map[rankedTree]*Node{}
	}
	ours, now := c.rankedIn(c.scope), c.field(timeField)
	if c.traded == nil {
		c.rankedIn(c.frameOf(standIn, c.frame.length))
		return c.number(unranked, ours, now)
	}
	place := c.constant(1)
	for _, symbol := range c.traded {
		there := c.frameOf(symbol, c.frame.length)
		theirs := c.bringHere(otherToken, there, c.rankedIn(there))
		winsTie := c.apply(&Node{op: precedes, name: symbol, args: []*Node{now}})
		place = c.number(add, place, c.number(isAhead, ours, theirs, winsTie))
	}
	return place
}

func (c call) rankedIn(there scope) *Node {
	key := rankedTree{c.args[0], there.frame, c.item}
	if c.ranked[key] == nil {
		there.working = &Working{} // an explanation gives the place, and not every token's value
		c.ranked[key] = c.onMarket(there.numeric(key.tree), key.tree)
	}
	return c.ranked[key]
}

// tieStep is the step of a precedes node.
func (m *Machine) tieStep(n *Node) step {
	wins := verdict(strings.ToUpper(n.name) < strings.ToUpper(cmp.Or(n.frame.symbol, m.symbol)), 0, 0)
	return func(_, _, _ float64) float64 { return wins }
}
