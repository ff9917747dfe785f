package formula

import (
	"math"
	"strings"
	"time"

	"zqagent/market"
)

// Input returns the last value of a named series that was known at a Unix time, or NaN.
type Input func(name string, at int64) float64

// Machine holds one token's values for a graph. It is not safe for concurrent use.
type Machine struct {
	graph  *Graph
	symbol string
	values []float64 // by each node's slot
	// marketSteps run as candles close, and accountSteps when an account is given.
	marketSteps, accountSteps []instruction
	// charts has one for each of the graph's frames. The first is the token's own.
	charts []chart
	feeds  []feed
	period int64
	// newest is when the token's last candle opened.
	newest int64
	// outlooks is the room that CanHold works in.
	outlooks []outlook
}

type instruction struct {
	due             *bool
	compute         step
	result, a, b, c *float64
}

// feed has the candles of another token that wait for the machine to reach their time.
type feed struct {
	symbol  string
	waiting []market.Candle
	newest  int64
}

// chart makes one frame's candles.
type chart struct {
	// feed is nil when the candles are the token's own.
	feed   *feed
	period int64
	fields *[timeField + 1]float64
	// closing is set while the values that follow from its new candle are computed.
	closing bool

	// forming is a longer candle that has begun, if begun is set. It ends at end.
	forming market.Candle
	begun   bool
	end     int64
}

// NewMachine returns a machine that has seen no candle. input may be nil.
func (g *Graph) NewMachine(symbol string, input Input) *Machine {
	m := &Machine{
		graph: g, symbol: symbol, values: make([]float64, len(g.nodes)), period: int64(g.own.length / time.Second),
		newest: math.MinInt64,
	}
	for _, f := range g.frames {
		if other := f.symbol; other != "" && !strings.EqualFold(other, symbol) && m.feed(other) == nil {
			m.feeds = append(m.feeds, feed{symbol: other, newest: math.MinInt64})
		}
	}
	m.charts = make([]chart, len(g.frames))
	chartOf := map[*frame]*chart{}
	for i, f := range g.frames {
		fields := (*[timeField + 1]float64)(m.values[f.leaves[0].slot:])
		m.charts[i] = chart{
			feed: m.feed(f.symbol), period: int64(f.length / time.Second), fields: fields, end: math.MinInt64,
		}
		chartOf[f] = &m.charts[i]
	}
	always := true
	var keeping []instruction
	for _, n := range g.nodes {
		m.values[n.slot] = missing
		switch {
		case n.frame == nil:
			m.values[n.slot] = n.number
		case n.op == leaf:
		case n.op == recall:
			give, keep := m.recallSteps(n, &chartOf[n.frame].closing)
			m.marketSteps, keeping = append(m.marketSteps, give), append(keeping, keep)
		case n.OnAccount:
			m.accountSteps = append(m.accountSteps, m.instruction(n, &always, input))
		default:
			m.marketSteps = append(m.marketSteps, m.instruction(n, &chartOf[n.frame].closing, input))
		}
	}
	m.marketSteps = append(m.marketSteps, keeping...)
	return m
}

func (m *Machine) instruction(n *Node, due *bool, input Input) instruction {
	compute := n.op.pure
	switch {
	case n.op.begin != nil:
		compute = n.op.begin(n.periods)
	case n.op == precedes:
		compute = m.tieStep(n)
	case n.op == outsideInput && input == nil:
		compute = func(_, _, _ float64) float64 { return missing }
	case n.op == outsideInput:
		compute = func(at, _, _ float64) float64 { return finite(input(n.name, int64(at))) }
	}
	argument := func(i int) *float64 { return &m.values[n.args[min(i, len(n.args)-1)].slot] }
	return instruction{due, compute, &m.values[n.slot], argument(0), argument(1), argument(2)}
}

func run(instructions []instruction) {
	for i := range instructions {
		if in := &instructions[i]; *in.due {
			*in.result = in.compute(*in.a, *in.b, *in.c)
		}
	}
}

func (m *Machine) feed(symbol string) *feed {
	for i := range m.feeds {
		if strings.EqualFold(m.feeds[i].symbol, symbol) {
			return &m.feeds[i]
		}
	}
	return nil
}

// AddOther takes another token's next candle. No value sees it before Add has
// reached its time. It ignores a token that no expression names, and a candle that
// is not newer than that token's last.
func (m *Machine) AddOther(symbol string, c market.Candle) {
	f := m.feed(symbol)
	if f == nil || c.Time <= f.newest {
		return
	}
	if len(f.waiting) == 2*HistoryMax { // the token's own candles have stopped
		f.waiting = append(f.waiting[:0], f.waiting[HistoryMax:]...)
	}
	f.waiting, f.newest = append(f.waiting, c), c.Time
}

// Add takes the token's next candle, and reports whether it was newer than the last.
// Candles on either side of a gap are taken as consecutive.
func (m *Machine) Add(c market.Candle) bool {
	if c.Time <= m.newest {
		return false
	}
	m.newest = c.Time
	if len(m.charts) == 1 {
		m.charts[0].close(&c, c.Time+m.period)
		run(m.marketSteps)
		return true
	}
	// Other tokens may have candles from before this one's first, or from a gap in it.
	for at := m.nextTime(); at < c.Time; at = m.nextTime() {
		m.advance(at, nil)
	}
	m.advance(c.Time, &c)
	return true
}

// nextTime returns when the oldest waiting candle opened.
func (m *Machine) nextTime() int64 {
	at := int64(math.MaxInt64)
	for i := range m.feeds {
		if waiting := m.feeds[i].waiting; len(waiting) > 0 {
			at = min(at, waiting[0].Time)
		}
	}
	return at
}

// advance takes every candle that opened at a time. own is nil if the token has none.
func (m *Machine) advance(at int64, own *market.Candle) {
	now := at + m.period
	// A longer candle whose last part never came has ended all the same.
	for end := m.nextEnd(); end < now; end = m.nextEnd() {
		m.closeCharts(end)
	}
	for i := range m.charts {
		ch, c := &m.charts[i], own
		if ch.feed != nil {
			c = ch.feed.candleAt(at)
		}
		switch {
		case c == nil:
		case ch.period == m.period:
			ch.close(c, now)
		default:
			ch.join(c, now)
		}
	}
	m.closeCharts(now)
	for i := range m.feeds {
		m.feeds[i].drop(at)
	}
}

// nextEnd returns when the first of the longer candles that have begun ends.
func (m *Machine) nextEnd() int64 {
	end := int64(math.MaxInt64)
	for i := range m.charts {
		if m.charts[i].begun {
			end = min(end, m.charts[i].end)
		}
	}
	return end
}

// closeCharts closes the longer candles that end at a time, and computes what
// follows from every candle that is closing.
func (m *Machine) closeCharts(end int64) {
	for i := range m.charts {
		if ch := &m.charts[i]; ch.begun && ch.end == end {
			ch.begun = false
			ch.close(&ch.forming, end)
		}
	}
	run(m.marketSteps)
	for i := range m.charts {
		m.charts[i].closing = false
	}
}

func (f *feed) candleAt(at int64) *market.Candle {
	if len(f.waiting) == 0 || f.waiting[0].Time != at {
		return nil
	}
	return &f.waiting[0]
}

func (f *feed) drop(at int64) {
	switch {
	case f.candleAt(at) == nil:
	case len(f.waiting) == 1:
		f.waiting = f.waiting[:0] // keeps its room, so that the usual case allocates nothing
	default:
		f.waiting = f.waiting[1:]
	}
}

func (ch *chart) close(c *market.Candle, at int64) {
	f := ch.fields
	f[openField], f[highField], f[lowField], f[closeField] = c.Open, c.High, c.Low, c.Close
	f[volumeField], f[timeField] = c.Volume, float64(at)
	ch.closing = true
}

// join adds a candle to the longer one in which it closes. The first longer candle
// is dropped if history starts after it opened.
func (ch *chart) join(c *market.Candle, closed int64) {
	opened := market.CandleOpen(closed-1, ch.period)
	switch end := opened + ch.period; {
	case end > ch.end:
		ch.begun = ch.end != math.MinInt64 || c.Time <= opened
		ch.forming, ch.end = *c, end
	case ch.begun:
		ch.forming.Extend(*c)
	}
}

// SetAccount computes the nodes that depend on the account, for the newest candle.
func (m *Machine) SetAccount(a *Account) {
	fields := [...]float64{
		a.Equity, a.Cash, a.Holding, a.Entry, a.ProfitPct, a.Held, a.Buys, a.Sales, a.Confidence,
		a.FirstBuy, a.LastBuy, a.Peak,
	}
	for i, x := range fields {
		m.values[i] = finite(x)
	}
	run(m.accountSteps)
}

// Value returns a node's present value.
func (m *Machine) Value(n *Node) float64 { return m.values[n.slot] }

// Close returns the token's last close, or NaN.
func (m *Machine) Close() float64 { return m.charts[0].fields[closeField] }

// Cause returns the node at which a missing value arose.
func (m *Machine) Cause(n *Node) *Node {
	args := n.args
	switch {
	case n.op == otherToken && m.Value(args[1]) != m.Value(args[2]),
		n.op == longerCandle && math.IsNaN(m.Value(args[1])):
		return n
	case n.op == choose && m.Value(args[0]) == 0:
		args = args[2:]
	}
	for _, arg := range args {
		if math.IsNaN(m.Value(arg)) {
			return m.Cause(arg)
		}
	}
	return n
}
