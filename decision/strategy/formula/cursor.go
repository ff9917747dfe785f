package formula

import "slices"

// directStepsMax is how many steps of arithmetic on a candle cost less than to fetch their result
// from a column. A search jumps between candles, so each fetch misses the processor's cache.
const directStepsMax = 3

// Cursor moves a machine to any candle, by loading values in place of computing them.
type Cursor struct {
	// Machine has the candle and the values of the cursor's nodes, and no others.
	Machine *Machine
	columns *Columns
	loads   []load
	// taken has every column that it must give back.
	taken []*column
}

type load struct {
	*column
	into *float64
}

// NewCursor returns a cursor for some of a graph's nodes, which may depend on the account. Close it when done.
func (c *Columns) NewCursor(g *Graph, nodes []*Node) *Cursor {
	m := g.NewMachine(c.symbol, nil)
	cursor, computed := &Cursor{Machine: m, columns: c}, map[*float64]bool{}
	for _, root := range nodes {
		root.Walk(func(n *Node) bool {
			into := &m.values[n.slot]
			switch {
			case n.OnAccount || n.frame == nil:
			case !n.Truth && n.directSteps(g.own) <= directStepsMax:
				n.Walk(func(beneath *Node) bool {
					computed[&m.values[beneath.slot]] = true
					return true
				})
			case !slices.ContainsFunc(cursor.loads, func(l load) bool { return l.into == into }):
				cursor.loads = append(cursor.loads, load{cursor.take(n), into})
			}
			return n.OnAccount
		})
	}
	m.marketSteps = slices.DeleteFunc(m.marketSteps, func(in instruction) bool { return !computed[in.result] })
	return cursor
}

// directSteps counts the steps that give a node's value from one candle of a frame alone. It
// is over directStepsMax where there are too many, or where no number would do.
func (n *Node) directSteps(own *frame) (steps int) {
	n.Walk(func(beneath *Node) bool {
		switch {
		case beneath.frame == nil, beneath.op == leaf && beneath.frame == own:
		case beneath.op.pure != nil && beneath.frame == own:
			steps++
		default:
			steps += directStepsMax + 1
		}
		return steps <= directStepsMax
	})
	return steps
}

func (c *Cursor) take(n *Node) *column {
	take := c.columns.take
	if n.Truth {
		take = c.columns.takeTruths
	}
	col := take(c.Machine.graph, n)
	c.taken = append(c.taken, col)
	return col
}

// Seek moves to the close of the candle with that index.
func (c *Cursor) Seek(index int) {
	m, candle := c.Machine, &c.columns.candles[index]
	m.charts[0].close(candle, candle.Time+m.period)
	run(m.marketSteps)
	for _, l := range c.loads {
		if l.key.packed {
			*l.into = l.truths.at(index)
		} else {
			*l.into = l.values[index]
		}
	}
}

// Numbers returns a number at every candle. The node must not be a constant, or depend on the account.
func (c *Cursor) Numbers(n *Node) []float64 { return c.take(n).values }

// Truths is Numbers for a condition.
func (c *Cursor) Truths(n *Node) Truths { return c.take(n).truths }

// Close lets the cursor's columns be reused.
func (c *Cursor) Close() {
	for _, col := range c.taken {
		c.columns.giveBack(col)
	}
	c.loads, c.taken = nil, nil
}
