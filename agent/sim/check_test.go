package sim

import (
	"context"
	"fmt"
	"slices"

	"zqagent/internal/books"
	"zqagent/trade"
)

func (w *world) checkNoRepeat() {
	var seen []trade.ID
	for _, fill := range w.chain.fills(w.chain.head().Block) {
		if fill.ID != (trade.ID{}) && slices.Contains(seen, fill.ID) {
			w.fail("decision %s swapped twice", fill.ID)
		}
		seen = append(seen, fill.ID)
	}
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
}

func (w *world) describe(f *trade.Fill) string {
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
			if w.chain.signed[hash] != nil {
				t.gas = t.gas.Add(receipt.Gas)
			}
		}
		for _, h := range b.happenings {
			position := &t.positions[h.token]
			switch f := h.fill; {
			case f == nil && h.held.Cmp(*position) < 0:
				if *position, t.tidy = h.held, false; h.held.IsZero() && partlySold[h.token] {
					t.trades++
				}
			case f == nil:
			case f.Action == trade.Buy:
				*position, partlySold[h.token], t.fills = position.Add(f.Quantity), false, append(t.fills, w.describe(f))
				t.flow = t.flow.Sub(f.Value).Sub(base.Units(f.Gas.Units()))
			case position.Sign() > 0:
				t.tidy = t.tidy && f.Quantity.Cmp(*position) <= 0
				*position, partlySold[h.token], t.fills = position.Sub(f.Quantity.Min(*position)), true, append(t.fills, w.describe(f))
				if t.flow = t.flow.Add(f.Value).Sub(base.Units(f.Gas.Units())); position.IsZero() {
					t.trades++
				}
			}
		}
	}
	return t
}

func (w *world) same(what string, books, chain trade.Amount) {
	if books.Cmp(chain) != 0 {
		w.fail("%s is %s in the books and %s on the chain", what, books, chain)
	}
}

// checkBooks compares the store, not the agent's memory, with the chain.
func (w *world) checkBooks() {
	ctx, head, truth := context.Background(), w.chain.head(), w.truth()
	stored, _ := w.store.Load(ctx)
	state := stored.State
	w.same("the base", state.Holding(base.Currency), head.base)
	flow := state.Performance.Profit.Add(state.Performance.LooseGas)
	for i, token := range tokens {
		w.same("the balance of "+token.Symbol, state.Holding(token.Currency), head.held[i])
		var held trade.Amount
		if p := state.Positions[token.Symbol]; p != nil {
			held, flow = p.Quantity, flow.Add(p.Proceeds).Sub(p.Cost).Sub(p.Spent).Sub(p.GasCost)
		}
		w.same("the position in "+token.Symbol, held, truth.positions[i])
	}
	if truth.tidy && !w.withheld {
		w.same("the profit", flow, truth.flow)
	}
	if !w.forgot && !w.deepReorg {
		w.same("the gas", state.Performance.Gas, truth.gas)
	}

	entries, _ := w.store.Trades(ctx, 0)
	var recorded []string
	for i := range entries {
		recorded = append(recorded, w.describe(&entries[i].Fill))
	}
	slices.Sort(recorded)
	slices.Sort(truth.fills)
	if !slices.Equal(recorded, truth.fills) || state.Performance.Fills != len(recorded) || state.Performance.Trades != truth.trades {
		w.fail("the record has %d fills, the totals %d fills and %d trades, and the chain %d and %d\nrecord %v\nchain  %v",
			len(recorded), state.Performance.Fills, state.Performance.Trades, len(truth.fills), truth.trades, recorded, truth.fills)
	}
	if text, err := state.MarshalJSON(); err != nil || new(books.State).UnmarshalJSON(text) != nil {
		w.fail("the state could not be stored and opened again")
	}
}
