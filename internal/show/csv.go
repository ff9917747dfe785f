package show

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"zqagent/internal/books"
	"zqagent/trade"
)

var csvHeader = []string{
	"time", "action", "token", "amount", "base", "value", "price", "gas_eth", "gas_cost", "profit", "profit_usd",
	"setup", "exit_reason", "block", "tx_hash", "decision_id", "note",
}

// cell keeps text from being taken for a formula or a number by a spreadsheet.
func cell(text string) string {
	text = strings.TrimSpace(Text(text))
	first, _ := utf8.DecodeRuneInString(text)
	if text != "" && !unicode.IsLetter(first) {
		text = "'" + text
	}
	// Where lists are separated by semicolons, one would start a cell of its own.
	return strings.ReplaceAll(text, ";", ",")
}

// TradesCSV writes fills with their exact amounts. When they are the whole
// record, a last row carries whatever is in the totals but in no fill, so that
// the columns of gas and profit sum to those totals.
func TradesCSV(w io.Writer, state *books.State, fills []books.Entry, whole bool) error {
	out := csv.NewWriter(w)
	_ = out.Write(csvHeader) // Error has the first that failed
	for i := range fills {
		j := NewEntryJSON(&fills[i])
		profit, dollars := "", ""
		if j.Profit != nil {
			profit, dollars = *j.Profit, *j.ProfitUSD
		}
		_ = out.Write([]string{
			j.Time.Format(time.RFC3339), string(j.Action), cell(j.Token), j.Amount, cell(j.Base), j.Value, strconv.FormatFloat(j.Price, 'f', -1, 64),
			j.GasEther, j.GasCost, profit, dollars, cell(j.Setup), cell(j.Reason), strconv.FormatUint(j.Block, 10), j.TxHash, j.ID, cell(j.Note),
		})
	}
	if row := otherRow(state, fills); whole && row != nil {
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

// otherRow returns nil when the fills account for everything.
func otherRow(state *books.State, fills []books.Entry) []string {
	totals := &state.Performance
	gas, profit, dollars := totals.Gas, totals.Profit, totals.ProfitUSD
	for i := range fills {
		gas = gas.Sub(fills[i].Gas)
		if trip := fills[i].Closed; trip != nil {
			profit, dollars = profit.Sub(trip.Profit), dollars.Sub(trip.ProfitUSD)
		}
	}
	if gas.IsZero() && profit.IsZero() && dollars.IsZero() {
		return nil
	}
	note := "in no fill: the gas of reverts and cancels, and the result of positions that were withdrawn"
	if missing := totals.Fills - len(fills); missing > 0 {
		note += fmt.Sprintf(", and %d fills that are missing from the record", missing)
	}
	return []string{
		time.Unix(state.Status.Time, 0).UTC().Format(time.RFC3339), "OTHER", "", "", cell(state.Identity.Base.Symbol), "", "",
		gas.Decimal(), totals.LooseGas.Sub(withdrawnGas(state, fills)).Decimal(), profit.Decimal(), dollars.Decimal(), "", "", "", "", "", note,
	}
}

// withdrawnGas is the gas, in the base, of buys whose tokens were all withdrawn.
// The books count it as loose, but each such buy's own row already shows it.
func withdrawnGas(state *books.State, fills []books.Entry) (gas trade.Amount) {
	unsold := map[string]trade.Amount{}
	for i := range fills {
		e, symbol := &fills[i], fills[i].Token.Symbol
		switch {
		case e.Action == trade.Sell:
			delete(unsold, symbol)
		case e.Before == nil:
			gas, unsold[symbol] = gas.Add(unsold[symbol]), e.GasCost
		default:
			unsold[symbol] = unsold[symbol].Add(e.GasCost)
		}
	}
	for symbol, cost := range unsold {
		if !heldWhenConfirmed(state, symbol) {
			gas = gas.Add(cost)
		}
	}
	return gas
}

// heldWhenConfirmed reports whether a token had a position before the entries
// that still await their confirmations.
func heldWhenConfirmed(state *books.State, symbol string) bool {
	pending := state.Ledger.Provisional()
	if i := slices.IndexFunc(pending, func(e books.Entry) bool { return e.Token.Symbol == symbol && (e.IsTrade() || e.Before != nil) }); i >= 0 {
		return pending[i].Before != nil
	}
	return state.Positions[symbol] != nil
}
