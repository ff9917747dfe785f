package report

import (
	"slices"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

// tally turns entries into rows, and keeps the rows true to every balance that an entry recorded.
type tally struct {
	base     trade.Token
	rows     []StatementRow
	balances map[string]trade.Amount
	// proven has the tokens whose balance has been checked against a recorded one.
	proven map[string]bool
}

func (t *tally) add(e books.Entry) {
	row := StatementRow{Entry: e, action: string(e.Action)}
	tokenChange, baseChange := e.Changes()
	switch {
	case e.Kind == books.KindBurn:
		row.action = lostGas
	case e.Kind == books.KindTransfer:
		if !t.proven[e.Token.Symbol] {
			t.reach(e.Place, e.Link.TokenBalance.Sub(tokenChange))
		}
		// After a restore one transfer can be in the record twice, and its balance shows that.
		row.Quantity = e.Link.TokenBalance.Sub(t.balances[e.Token.Symbol])
		if row.Quantity.IsZero() && e.Closed == nil {
			return
		}
		row.action = transferAction(row.Quantity)
	case e.Link != nil:
		t.reach(e.Place, e.Link.TokenBalance.Sub(tokenChange))
		t.reach(e.Place, e.Link.BaseBalance.Sub(baseChange))
	}
	if e.Kind == books.KindFill && !e.IsTrade() {
		row.action = "OWNER_" + row.action
	}
	t.rows = append(t.rows, row)
	move(t.balances, &row.Entry, t.base.Symbol, trade.Amount.Add)
}

func transferAction(change trade.Amount) string {
	return []string{withdrawal, writeOff, deposit}[change.Sign()+1]
}

// reach adds whatever transfer explains a recorded balance. Before a token's first one, the
// transfer counts as what the vault started with.
func (t *tally) reach(place trade.Place, balance trade.Amount) {
	symbol := balance.Currency().Symbol
	missing, at := balance.Sub(t.balances[symbol]), len(t.rows)
	if !t.proven[symbol] && missing.Sign() > 0 {
		swaps := func(r StatementRow) bool {
			return r.Kind == books.KindFill && (symbol == t.base.Symbol || symbol == r.Token.Symbol)
		}
		if first := slices.IndexFunc(t.rows, swaps); first >= 0 {
			at, place = first, t.rows[first].Place
		}
	}
	t.balances[symbol], t.proven[symbol] = balance, true
	if missing.IsZero() {
		return
	}
	fill := trade.Fill{
		Place: trade.Place{Block: place.Block, Time: place.Time},
		Token: trade.Token{Currency: balance.Currency()}, Quantity: missing,
	}
	e := books.Entry{
		Kind: books.KindTransfer, Fill: fill,
		Note: "inferred from the balances; its time and its parts were not recorded",
	}
	t.rows = slices.Insert(t.rows, at, StatementRow{Entry: e, action: transferAction(missing)})
}
