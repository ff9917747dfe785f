package strategy

import "zqagent/decision/strategy/formula"

// Seeker is a Runner over candles that are all known, which can move to any of them.
// Its signals, sizes and levels are a Runner's. Its reasons are not to be shown, since
// it loads no more values than those need.
type Seeker struct {
	Runner
	cursor *formula.Cursor
	// The columns of the keys that can act. One is nil where the key is absent.
	enter, exit, reduce, trail []float64
	// unforeseen is set where no column tells at which candles an open position can change.
	unforeseen bool
}

// NewSeeker returns a seeker over a token's columns. Close it when done.
func (p *Program) NewSeeker(columns *formula.Columns) *Seeker {
	var given []*formula.Node
	for _, r := range p.rules {
		if r != nil {
			given = append(given, r.node)
		}
	}
	cursor := columns.NewCursor(p.graph, given)
	s := &Seeker{Runner: Runner{program: p, machine: cursor.Machine}, cursor: cursor}
	s.unforeseen = p.weight != nil || p.rules[takeKey] != nil || p.rules[addKey] != nil
	column := func(k key) []float64 {
		if p.rules[k] == nil {
			return nil
		}
		values := cursor.Column(p.rules[k].node)
		s.unforeseen = s.unforeseen || values == nil && k != enterKey
		return values
	}
	s.enter, s.exit, s.reduce, s.trail = column(enterKey), column(exitKey), column(reduceKey), column(trailKey)
	return s
}

// Seek moves to the close of the candle with that index.
func (s *Seeker) Seek(index int) {
	s.cursor.Seek(index)
	s.candles = index + 1
}

// NextBuy returns the first candle in [from, until) at which the strategy may ask to buy, or until.
func (s *Seeker) NextBuy(from, until int) int {
	if s.enter == nil {
		return from
	}
	return firstAbove(s.enter, 0, from, until)
}

// NextExit returns the first candle in [from, until) at which the strategy may ask
// to sell or may move a level, or until.
func (s *Seeker) NextExit(stop float64, from, until int) int {
	if s.unforeseen {
		return from
	}
	return firstAbove(s.exit, 0, from, firstAbove(s.reduce, 0, from, firstAbove(s.trail, stop, from, until)))
}

// firstAbove finds nothing in a column that is nil.
func firstAbove(column []float64, level float64, from, until int) int {
	if column != nil {
		for i, x := range column[from:until] {
			if x > level {
				return from + i
			}
		}
	}
	return until
}

// Close lets the seeker's columns be reused.
func (s *Seeker) Close() { s.cursor.Close() }
