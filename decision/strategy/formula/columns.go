package formula

import (
	"container/list"
	"slices"
	"sync"

	"zqagent/market"
)

// How many columns are kept while no graph uses them. Indicators cost more to compute
// than arithmetic does and are shared more widely, so each kind has its own room.
const (
	indicatorsKept = 48
	arithmeticKept = 16
	conditionsKept = 256
	keptBytesMax   = 512 << 20 // of each kind
)

// Columns computes nodes over all of a token's candles at once, and shares them between
// graphs: a search computes ema(close, 24) once, however many settings read it. The
// values are those of a Machine, to the bit. It is safe for concurrent use.
type Columns struct {
	symbol  string
	candles []market.Candle
	others  map[string][]market.Candle
	input   Input

	mu    sync.Mutex
	byKey map[columnKey]*column

	indicators, arithmetic, conditions idleList
}

// columnKey tells a condition's two forms apart: as numbers, and packed into bits.
type columnKey struct {
	node   Key
	packed bool
}

type column struct {
	key    columnKey
	filled sync.Once
	// It has values or truths, by its key.
	values []float64
	truths Truths
	users  int
	// idle is its place in home while it has no users.
	home *idleList
	idle *list.Element
}

// idleList has idle columns, the longest unused first.
type idleList struct {
	list.List
	room int
}

// NewColumns takes a token's ascending candles, and those of the tokens that of() may name. input may be nil.
func NewColumns(symbol string, candles []market.Candle, others map[string][]market.Candle, input Input) *Columns {
	c := &Columns{symbol: symbol, candles: candles, others: others, input: input, byKey: map[columnKey]*column{}}
	fit := max(1, keptBytesMax/(8*max(1, len(candles))))
	c.indicators.room, c.arithmetic.room = min(indicatorsKept, fit), min(arithmeticKept, fit)
	c.conditions.room = conditionsKept
	return c
}

// take returns a node's column of values, which stays whole until it is given back.
func (c *Columns) take(g *Graph, n *Node) *column {
	home := &c.indicators
	if n.op.pure != nil && n.staysIn(g.own) {
		home = &c.arithmetic
	}
	col := c.claim(columnKey{node: n.Key}, home)
	col.filled.Do(func() {
		if col.values == nil {
			col.values = make([]float64, len(c.candles))
		}
		if (n.op.pure != nil || n.op.begin != nil) && n.staysIn(g.own) {
			c.computeFromArguments(g, n, col.values)
		} else {
			c.computeByMachine(g, n, col.values)
		}
	})
	return col
}

// claim finds a column, or makes one in the room of the longest unused.
func (c *Columns) claim(key columnKey, home *idleList) *column {
	c.mu.Lock()
	defer c.mu.Unlock()
	col := c.byKey[key]
	switch {
	case col == nil:
		col = &column{key: key, home: home}
		if home.Len() >= home.room {
			oldest := home.Remove(home.Front()).(*column)
			delete(c.byKey, oldest.key)
			col.values, col.truths = oldest.values, oldest.truths
		}
		c.byKey[key] = col
	case col.users == 0:
		col.home.Remove(col.idle)
	}
	col.users++
	return col
}

func (c *Columns) giveBack(col *column) {
	c.mu.Lock()
	defer c.mu.Unlock()
	col.users--
	if col.users == 0 {
		col.idle = col.home.PushBack(col)
	}
}

// staysIn reports whether every argument is a constant, or of that frame.
func (n *Node) staysIn(f *frame) bool {
	return !slices.ContainsFunc(n.args, func(arg *Node) bool { return arg.frame != nil && arg.frame != f })
}

// operand is a node's value at each candle. A constant has only a word's worth, and its mask makes every index 0.
type operand struct {
	values []float64
	mask   int
}

func (o *operand) at(i int) float64 { return o.values[i&o.mask] }

// span returns the values of at most 64 candles.
func (o *operand) span(from, until int) []float64 { return o.values[from&o.mask:][:until-from] }

// operand returns a node's values, and what gives them back.
func (c *Columns) operand(g *Graph, n *Node) (_ operand, giveBack func()) {
	if n.frame == nil {
		return operand{values: slices.Repeat([]float64{n.number}, 64)}, func() {}
	}
	col := c.take(g, n)
	return operand{col.values, -1}, func() { c.giveBack(col) }
}

func (c *Columns) computeFromArguments(g *Graph, n *Node, values []float64) {
	var args [3]operand
	for i := range args {
		var giveBack func()
		args[i], giveBack = c.operand(g, n.args[min(i, len(n.args)-1)])
		defer giveBack()
	}
	compute := n.op.pure
	if n.op.begin != nil {
		compute = n.op.begin(n.periods)
	}
	for i := range values {
		values[i] = compute(args[0].at(i), args[1].at(i), args[2].at(i))
	}
}

// computeByMachine serves the nodes that read candles, an input or another frame.
func (c *Columns) computeByMachine(g *Graph, n *Node, values []float64) {
	m, needed, recalls := g.NewMachine(c.symbol, c.input), map[*float64]bool{}, false
	n.Walk(func(beneath *Node) bool {
		needed[&m.values[beneath.slot]], recalls = true, recalls || beneath.op == recall
		return true
	})
	if !recalls { // a recall may need any other node
		m.marketSteps = slices.DeleteFunc(m.marketSteps, func(in instruction) bool { return !needed[in.result] })
	}
	type unread struct {
		symbol  string
		candles []market.Candle
	}
	var others []unread
	for symbol, candles := range c.others {
		others = append(others, unread{symbol, candles})
	}
	for i, candle := range c.candles {
		for k := range others {
			for o := &others[k]; len(o.candles) > 0 && o.candles[0].Time <= candle.Time; o.candles = o.candles[1:] {
				m.AddOther(o.symbol, o.candles[0])
			}
		}
		m.Add(candle)
		values[i] = m.Value(n)
	}
}
