package backtest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"zqagent/internal/lists"
	"zqagent/internal/show"
)

const lineWidth = 110

// table is shown alike on a terminal and on the page. A heading that starts
// with a space is of a column of numbers.
type table struct {
	Header []string
	Rows   [][]string
}

// money writes an amount of the base, to the cent unless it is small.
func money(x float64) string {
	if x != 0 && math.Abs(x) < 1 {
		return strconv.FormatFloat(x, 'f', 4, 64)
	}
	return strconv.FormatFloat(x, 'f', 2, 64)
}

func ratio(x *float64, unit string) string {
	if x == nil {
		return "n/a"
	}
	return fmt.Sprintf("%.2f%s", *x, unit)
}

func (r *Report) groups(heading string, groups []Group) table {
	t := table{Header: []string{heading, " Trades", " Avg Profit %", " Tot Profit " + r.Base, " Tot Profit %", " Avg Duration", " Win", " Loss", " Win%"}}
	for _, g := range groups {
		t.Rows = append(t.Rows, []string{
			g.Name, strconv.Itoa(g.Trades), fmt.Sprintf("%.2f", g.AvgProfitPct), money(g.profit), fmt.Sprintf("%.2f", 100*g.profit/r.Wallet),
			show.Span(time.Duration(g.AvgDurationSeconds) * time.Second), strconv.Itoa(g.Wins), strconv.Itoa(g.Trades - g.Wins), fmt.Sprintf("%.1f", g.WinRate),
		})
	}
	return t
}

func counts(byName map[string]int) string {
	parts := lists.Map(slices.Sorted(maps.Keys(byName)), func(name string) string { return fmt.Sprintf("%s %d", name, byName[name]) })
	return cmp.Or(strings.Join(parts, ", "), "none")
}

func (r *Report) summary() table {
	amount := func(x float64) string { return money(x) + " " + r.Base }
	expectancy, bill, vetoed := "n/a", "none: the rules provider is no model", "none"
	if r.Expectancy != nil {
		expectancy = amount(*r.Expectancy) + " a trade"
	}
	if r.Calls+r.Cached > 0 {
		bill = fmt.Sprintf("$%s, which leaves $%s; this run made %d calls for $%s and reused %d replies", r.BillUSD, r.NetProfitUSD, r.Calls, r.SpentUSD, r.Cached)
	}
	if v := r.Patterns.Vetoed; v.Outcomes > 0 {
		vetoed = fmt.Sprintf("%d followed on paper would have made %+.2f%% each, %s in all", v.Outcomes, v.MeanReturnPct, amount(float64(v.Outcomes)*v.MeanReturnPct/100*r.Stake))
	}
	return table{[]string{"Metric", "Value"}, [][]string{
		{"Starting balance", amount(r.Wallet) + ", in stakes of " + show.Number(r.Stake)},
		{"Final balance", amount(r.Wallet + r.profit)},
		{"Total profit %", fmt.Sprintf("%.2f%%", r.ProfitPct)},
		{"Market change", fmt.Sprintf("%.2f%%; holding a stake of each token made %s", r.BuyAndHoldPct, amount(r.BuyAndHoldPct/100*r.Stake*float64(len(r.Tokens))))},
		{"CAGR %", ratio(r.CAGRPct, "%")},
		{"Sharpe", ratio(r.Sharpe, "")},
		{"Sortino", ratio(r.Sortino, "")},
		{"Calmar", ratio(r.Calmar, "")},
		{"Profit factor", ratio(r.ProfitFactor, "")},
		{"Expectancy", expectancy},
		{"Max drawdown", fmt.Sprintf("%.2f%%, %s", r.MaxDrawdownPct, amount(r.MaxDrawdown))},
		{"Pool fees", fmt.Sprintf("%s, at %g%% a swap", amount(r.Paid.Fees), r.Paid.FeePct)},
		{"Slippage", fmt.Sprintf("%s, at %g%% a swap", amount(r.Paid.Slippage), r.Paid.SlippagePct)},
		{"Gas", fmt.Sprintf("%s, at $%g a swap", amount(r.Paid.Gas), r.Paid.GasUSD)},
		{"Model bill", bill},
		{"Vetoed buys", vetoed},
		{"Blocked answers", counts(r.Blocked)},
		{"Locks", counts(r.Locks)},
	}}
}

func (r *Report) comparison() table {
	t := table{Header: []string{"Variant", " Trades", " Avg Profit %", " Tot Profit", " Win%", " Sharpe", " Drawdown", " 95% interval", " Deflated Sharpe", "Verdict"}}
	for _, v := range append([]*Report{r}, r.Compared...) {
		t.Rows = append(t.Rows, []string{
			v.Name, strconv.Itoa(v.Trades), fmt.Sprintf("%.2f", v.AvgProfitPct), money(v.profit) + " " + v.Base, fmt.Sprintf("%.1f", v.WinRate),
			ratio(v.Sharpe, ""), fmt.Sprintf("%.2f%%", v.MaxDrawdownPct), money(v.Verdict.ProfitLow) + " to " + money(v.Verdict.ProfitHigh),
			fmt.Sprintf("%.1f%%", 100*v.Verdict.Deflated), strings.ReplaceAll(v.Verdict.Finding, "_", " "),
		})
	}
	return t
}

func (r *Report) tables() []table {
	total := r.Group
	total.Name = "TOTAL"
	tables := []table{r.groups("Token", append(slices.Clone(r.Tokens), total))}
	if r.Trades > 0 {
		tables = append(tables, r.groups("Exit reason", r.ExitReasons))
	}
	tables = append(tables, r.summary())
	if len(r.Compared) > 0 {
		tables = append(tables, r.comparison())
	}
	return tables
}

// headline says what was tested.
func (r *Report) headline() string {
	who := "the model " + r.Provider
	if r.Calls+r.Cached == 0 {
		who = "the rules provider (no model)"
	}
	return fmt.Sprintf("%d candles of %s, from %s to %s UTC, decided by %s with learning %s.",
		r.Candles, r.Timeframe, show.Time(r.From.Unix()), show.Time(r.To.Unix()), who, OnOff(r.Learning))
}

// OnOff words a switch, as reports do.
func OnOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// Write writes the report for a terminal, ending with the verdict.
func (r *Report) Write(w io.Writer) {
	paragraph := func(s string) {
		for line := range strings.Lines(text.WrapSoft(show.Text(s), lineWidth)) {
			fmt.Fprintln(w, strings.TrimSpace(line))
		}
	}
	paragraph("Backtest of " + r.headline())
	tables := r.tables()
	if len(r.TradeList) > 0 {
		tables = append([]table{r.tradeTable()}, tables...)
	}
	for _, t := range tables {
		fmt.Fprintln(w)
		show.Table(w, t.Header, t.Rows)
	}
	fmt.Fprintln(w)
	for _, warning := range r.Warnings {
		paragraph(warning)
	}
	paragraph("Verdict: " + r.Verdict.Text)
}

func (r *Report) tradeTable() table {
	t := table{Header: []string{"Token", "Opened", "Closed", " Entry", " Exit", "Exit reason", " Profit %", " Profit " + r.Base}}
	for _, trip := range r.TradeList {
		t.Rows = append(t.Rows, []string{
			trip.Token, show.Time(trip.OpenedAt.Unix()), show.Time(trip.ClosedAt.Unix()), show.Number(trip.EntryPrice), show.Number(trip.ExitPrice),
			trip.Reason.String(), fmt.Sprintf("%.2f", trip.ProfitPct), trip.Profit.String(),
		})
	}
	return t
}
