package guard

import (
	"maps"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// stop is the agent's stop of one position, as the guard's file has it too.
type stop struct {
	// Price is 0 when the agent has none.
	Price   float64 `json:"price"`
	Trailed bool    `json:"trailed,omitempty"`
	// Take is the strategy's take, or 0. Unlike the stop it may move either way.
	Take float64 `json:"take,omitempty"`
	// Rules and AddedBuys are what it was worked out under. While they stay as they
	// are, a stop can only rise.
	Rules     trade.ExitRules `json:"rules"`
	AddedBuys int             `json:"added_buys,omitempty"`
}

// stops remembers the agent's stops by the position's id.
type stops struct {
	byID map[trade.ID]stop
	// ownRuleFirst is Options.OwnStopLoss.
	ownRuleFirst bool
	// read is the state that they were last taken from.
	read *books.State
	// unsaved is set while the file lacks a change.
	unsaved bool
}

// stopOf is the loop's agent.StopSource.
func (g *Guard) stopOf(p *trade.Position) (trade.Levels, bool) {
	g.readStops()
	return g.stops.of(p)
}

func (g *Guard) readStops() {
	if theirs := g.agentBooks(); theirs != nil && theirs != g.stops.read {
		g.stops.take(theirs)
	}
}

func (s *stops) of(p *trade.Position) (trade.Levels, bool) {
	known, found := s.byID[p.ID]
	levels := trade.Levels{StopPrice: known.Price, Trailed: known.Trailed, TargetPrice: known.Take}
	return levels, found && (known.Price > 0 || !s.ownRuleFirst)
}

// take remembers the stops of the agent's positions. It takes those of its pending
// buys too, since the agent may die between sending a buy and booking it.
func (s *stops) take(theirs *books.State) {
	s.read = theirs
	for _, p := range theirs.Positions {
		s.remember(p.ID, theirs.Status.Exits, p.Entry, p.AddedBuys)
	}
	for _, order := range pendingBuys(theirs) {
		if theirs.Positions[order.Token.Symbol] == nil {
			s.remember(order.ID, theirs.Status.Exits,
				trade.Entry{Reference: order.Price, Peak: order.Price, Levels: order.Levels}, pending)
		}
	}
}

// pending stands for the added buys of a position that is not booked yet, so that
// the stop which it then gets replaces the one that its order implied.
const pending = -1

func pendingBuys(state *books.State) (orders []*trade.Order) {
	for _, tx := range state.Unsettled() {
		for _, attempt := range tx.Attempts {
			if attempt.Order != nil && attempt.Order.Action == trade.Buy {
				orders = append(orders, attempt.Order)
			}
		}
	}
	return orders
}

func (s *stops) remember(id trade.ID, rules trade.ExitRules, entry trade.Entry, addedBuys int) {
	price, reason := rules.Stop(entry)
	fresh := stop{price, reason == trade.TrailingStop, entry.TakePrice, rules, addedBuys}
	// A lower stop under the same rules comes from a Redis that has lost writes.
	old, known := s.byID[id]
	older := addedBuys < old.AddedBuys || addedBuys == old.AddedBuys && price < old.Price
	if known && (fresh == old || old.Rules == rules && older) {
		return
	}
	if s.byID == nil {
		s.byID = map[trade.ID]stop{}
	}
	s.byID[id], s.unsaved = fresh, true
}

// forget drops the stops of positions that neither books have, nor a reorg could
// bring back. theirs may be nil.
func (s *stops) forget(own, theirs *books.State) {
	wanted := map[trade.ID]bool{}
	for _, state := range []*books.State{own, theirs} {
		if state == nil {
			continue
		}
		for _, p := range state.Positions {
			wanted[p.ID] = true
		}
		for _, e := range state.Ledger.Entries {
			if e.Before != nil {
				wanted[e.Before.ID] = true
			}
		}
		for _, order := range pendingBuys(state) {
			wanted[order.ID] = true
		}
	}
	// Without the agent's books, a stop may be of a buy that the guard has yet to see.
	if theirs != nil {
		maps.DeleteFunc(s.byID, func(id trade.ID, _ stop) bool { return !wanted[id] })
	}
}
