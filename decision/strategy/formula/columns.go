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

	mu                     sync.Mutex
	byKey                  map[Key]*column
	indicators, arithmetic idleList
}

type column struct {
	key    Key
	filled sync.Once
	values []float64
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
	c := &Columns{symbol: symbol, candles: candles, others: others, input: input, byKey: map[Key]*column{}}
	fit := max(1, keptBytesMax/(8*max(1, len(candles))))
	c.indicators.room, c.arithmetic.room = min(indicatorsKept, fit), min(arithmeticKept, fit)
	return c
}

// take returns a node's column, which stays whole until it is given back.
func (c *Columns) take(g *Graph, n *Node) *column {
	c.mu.Lock()
	col := c.byKey[n.Key]
	switch {
	case col == nil:
		col = &column{key: n.Key, home: &c.indicators}
		if n.op.pure != nil && n.staysIn(g.own) {
			col.home = &c.arithmetic
		}
		if col.home.Len() >= col.home.room {
			oldest := col.home.Remove(col.home.Front()).(*column)
			delete(c.byKey, oldest.key)
			col.values = oldest.values
		}
		c.byKey[n.Key] = col
	case col.users == 0:
		col.home.Remove(col.idle)
	}
	col.users++
	c.mu.Unlock()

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

func (c *Columns) computeFromArguments(g *Graph, n *Node, values []float64) {
	// A constant is a column of one value, and its mask makes every index 0.
	var args [3][]float64
	var masks [3]int
	for i := range args {
		arg := n.args[min(i, len(n.args)-1)]
		if arg.frame == nil {
			args[i] = []float64{arg.number}
			continue
		}
		col := c.take(g, arg)
		defer c.giveBack(col)
		args[i], masks[i] = col.values, -1
	}
	if masks[0]&masks[1] != 0 && combine(n.op, args[0], args[1], values) {
		return
	}
	compute := n.op.pure
	if n.op.begin != nil {
		compute = n.op.begin(n.periods)
	}
	for i := range values {
		values[i] = compute(args[0][i&masks[0]], args[1][i&masks[1]], args[2][i&masks[2]])
	}
}

// combine does the operations that nearly every setting has a new column of, without a call
// for each candle. It reports false for any other.
func combine(op *operation, a, b, values []float64) bool {
	a, b = a[:len(values)], b[:len(values)]
	switch op {
	case and:
		for i := range values {
			values[i] = both(a[i], b[i])
		}
	case below:
		return combine(above, b, a, values)
	case above:
		for i := range values {
			values[i] = verdict(a[i] > b[i], a[i], b[i])
		}
	default:
		return false
	}
	return true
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

// Cursor moves a machine to any candle, by loading values in place of computing them.
type Cursor struct {
	// Machine has the values of the cursor's nodes and the close, and no others.
	Machine *Machine
	columns *Columns
	loads   []load
}

type load struct {
	*column
	into *float64
}

// NewCursor returns a cursor for some of a graph's nodes, which may depend on the account. Close it when done.
func (c *Columns) NewCursor(g *Graph, nodes []*Node) *Cursor {
	cursor := &Cursor{Machine: g.NewMachine(c.symbol, nil), columns: c}
	for _, root := range append(slices.Clip(nodes), g.own.leaves[closeField]) {
		root.Walk(func(n *Node) bool {
			if !n.OnAccount && n.frame != nil && cursor.Column(n) == nil {
				cursor.loads = append(cursor.loads, load{c.take(g, n), &cursor.Machine.values[n.slot]})
			}
			return n.OnAccount
		})
	}
	return cursor
}

// Seek moves to the close of the candle with that index.
func (c *Cursor) Seek(index int) {
	for i := range c.loads {
		*c.loads[i].into = c.loads[i].values[index]
	}
}

// Column returns the value at every candle of one of the cursor's nodes. It is nil
// for a constant, and for a node that depends on the account.
func (c *Cursor) Column(n *Node) []float64 {
	for _, l := range c.loads {
		if l.key == n.Key {
			return l.values
		}
	}
	return nil
}

// Close lets the cursor's columns be reused.
func (c *Cursor) Close() {
	for _, l := range c.loads {
		c.columns.giveBack(l.column)
	}
	c.loads = nil
}
