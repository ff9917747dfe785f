package sim

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

func (w *world) checkNoRepeat() {
	var seen []trade.ID
	for _, fill := range w.chain.fills(w.chain.head().Block) {
		if fill.ID != (trade.ID{}) && slices.Contains(seen, fill.ID) {
			w.fail("decision %s swapped twice", fill.ID)
		}
		seen = append(seen, fill.ID)
		decided := *fill
		if order := w.orders[fill.ID]; order != nil {
			decided.ID = order.ID
		}
		w.checkApproved(&decided)
	}
	w.checkOrderAmounts()
}

// truth is what the books should say, worked out from the chain alone.
type truth struct {
	positions [2]trade.Amount
	fills     []string
	trades    int
	// flow is the base that the agent's trades took in, less what they paid and
	// their gas. It is the profit only while tidy: no withdrawal or sale has
	// mixed the owner's tokens with the agent's.
	flow trade.Amount
	tidy bool
	gas  trade.Amount
	// dusty is set once a position was worth about a cent or less. When that is written off
	// depends on when the agent looked.
	dusty bool
	// added is set once a buy has added to a position.
	added bool
	// soldOwners is the first of the agent's sales that took the owner's tokens.
	soldOwners *trade.Fill
}

func (w *world) describe(f *trade.Fill) string {
	if w.unseenReorg {
		return fmt.Sprint(f.ID, f.Action)
	}
	gas := f.Gas
	if w.withheld {
		gas = trade.Amount{}
	}
	return fmt.Sprint(f.ID, f.Action, f.Quantity, f.Value, gas, f.Place)
}

func (w *world) truth() truth {
	t := truth{tidy: true}
	var partlySold [2]bool
	for _, b := range w.chain.blocks {
		for hash, receipt := range b.receipts {
			// Of the guard's gas the books can know only that of its swaps.
			if signed := w.chain.signed[hash]; signed != nil && (signed.key == agentKey || receipt.Fill != nil) {
				t.gas = t.gas.Add(receipt.Gas)
			}
		}
		for _, h := range b.happenings {
			position := &t.positions[h.token]
			if f := h.fill; f != nil && f.Action == trade.Sell && t.soldOwners == nil && w.tookOwners(f, *position) {
				t.soldOwners = f
			}
			switch f := h.fill; {
			case f == nil && h.held.Cmp(*position) < 0:
				*position, t.tidy = h.held, false
				if h.held.IsZero() && partlySold[h.token] {
					t.trades++
				}
			case f == nil, f.Action == trade.Buy && f.ID == (trade.ID{}):
			case f.Action == trade.Buy:
				t.added = t.added || partlySold[h.token] || !position.IsZero()
				*position, partlySold[h.token], t.fills = position.Add(f.Quantity), partlySold[h.token] && !position.IsZero(), append(t.fills, w.describe(f))
				t.flow = t.flow.Sub(f.Value).Sub(base.Units(f.Gas.Units()))
			case position.Sign() > 0:
				t.tidy = t.tidy && f.Quantity.Cmp(*position) <= 0
				*position, partlySold[h.token], t.fills = position.Sub(f.Quantity.Min(*position)), true, append(t.fills, w.describe(f))
				t.flow = t.flow.Add(f.Value).Sub(base.Units(f.Gas.Units()))
				if position.IsZero() {
					t.trades++
				}
			}
			t.dusty = t.dusty || !position.IsZero() && dollars(h.token, *position, b.prices) < 2*books.DustUSD
		}
	}
	return t
}

func (w *world) same(what string, booked, chain trade.Amount) {
	if booked.Cmp(chain) != 0 {
		w.fail("%s is %s in the books and %s on the chain", what, booked, chain)
	}
}

// checkBooks compares the store, not the agent's memory, with the chain.
func (w *world) checkBooks() {
	ctx, head, truth := context.Background(), w.chain.head(), w.truth()
	stored, _ := w.store.Load(ctx)
	state := stored.State
	w.same("the base", state.Holding(base.Currency), head.base.Add(head.lent))
	w.same("the interest", state.Performance.Interest.Total, head.lent.Sub(head.principal))
	flow := state.Performance.Profit.Add(state.Performance.LooseGas)
	for i, token := range tokens {
		w.same("the balance of "+token.Symbol, state.Holding(token.Currency), head.held[i])
		var held trade.Amount
		if p := state.Positions[token.Symbol]; p != nil {
			held, flow = p.Quantity, flow.Add(p.Proceeds).Sub(p.Cost).Sub(p.Spent).Sub(p.GasCost)
		}
		short := dollars(i, truth.positions[i].Sub(held), head.prices)
		switch {
		case !held.IsZero() && dollars(i, held, head.prices) < books.DustUSD:
			w.fail("%s of dust is still a position", held)
		case truth.dusty && short >= 0 && short < 0.1: // dust is written off
		case !w.chain.second && w.misbooked:
		case !w.chain.second && w.unseenReorg && math.Abs(short) < 0.1*stake.Float()*etherUSD: // its buy was mined again, for a little more or less
		case w.unseenReorg && short >= 0 && short < 2*books.DustUSD: // and so is as little that such a buy added
		default:
			w.same("the position in "+token.Symbol, held, truth.positions[i])
		}
	}
	if truth.soldOwners != nil {
		w.fail("the sale of %s in block %d took the owner's tokens", truth.soldOwners.Quantity, truth.soldOwners.Block)
	}
	// A sale of tokens that the books have given up is no trade.
	gaveUp := truth.dusty
	if truth.tidy && !gaveUp && !w.withheld && !w.unseenReorg {
		w.same("the profit", flow, truth.flow)
	}
	if !w.forgot && !w.deepReorg && !w.unjournalled && !w.prunedReceipt && !w.unseenReorg && (w.guard == nil || !w.withheld) {
		w.same("the gas", state.Performance.Gas, truth.gas)
	}

	w.checkRecord(state, truth, gaveUp)
	if text, err := state.MarshalJSON(); err != nil || new(books.State).UnmarshalJSON(text) != nil {
		w.fail("the state could not be stored and opened again")
	}
}

// checkRecord compares the record of fills, and the totals, with the chain.
func (w *world) checkRecord(state *books.State, truth truth, gaveUp bool) {
	entries, _ := w.store.Trades(context.Background(), 0)
	var recorded []string
	for i := range entries {
		if !w.unseenReorg || entries[i].ID != (trade.ID{}) {
			recorded = append(recorded, w.describe(&entries[i].Fill))
		}
	}
	if w.unseenReorg { // a position's size may be a little out, so only the agent's own swaps can be told from the owner's
		truth.fills, gaveUp = nil, true
		for _, fill := range w.chain.fills(w.chain.head().Block) {
			if fill.ID != (trade.ID{}) {
				truth.fills = append(truth.fills, w.describe(fill))
			}
		}
	}
	slices.Sort(recorded)
	slices.Sort(truth.fills)
	if w.chain.plain && !truth.tidy && truth.added {
		truth.trades = state.Performance.Trades // it cannot say whether a withdrawal or an added buy came first
	}
	if gaveUp {
		truth.trades, truth.fills = state.Performance.Trades, slices.DeleteFunc(truth.fills, func(fill string) bool {
			return !slices.Contains(recorded, fill) && strings.Contains(fill, string(trade.Sell))
		})
	}
	fills := len(entries)
	if w.shortRecord { // what is left of it must be true, and the totals whole
		fills = len(truth.fills)
		if gaveUp {
			fills = state.Performance.Fills
		}
		truth.fills = slices.DeleteFunc(truth.fills, func(fill string) bool { return !slices.Contains(recorded, fill) })
	}
	if w.unseenReorg && w.forgot { // older totals may count a sale otherwise than the record does
		fills = state.Performance.Fills
	}
	if !slices.Equal(recorded, truth.fills) || state.Performance.Fills != fills || state.Performance.Trades != truth.trades {
		w.fail("the record has %d fills, the totals %d fills and %d trades, and the chain %d and %d\nrecord %v\nchain  %v",
			len(entries), state.Performance.Fills, state.Performance.Trades, len(truth.fills), truth.trades, recorded, truth.fills)
	}
}

// tookOwners reports whether a sale by the agent or the guard went beyond the position. The first
// vault promises that only while no deposit or reorg can have changed the owner's share unseen, and
// a plain one not at all.
func (w *world) tookOwners(f *trade.Fill, position trade.Amount) bool {
	promised := w.chain.second || !w.chain.plain && !w.ownerDeposited && !w.reorged
	return promised && w.chain.signed[f.TxHash] != nil && f.Quantity.Cmp(position) > 0
}
