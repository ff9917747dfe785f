package app

import (
	"fmt"
	"io"
	"strings"

	"zqagent/decision/strategy"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
)

// Write writes the report for a person.
func (r *StrategyCheck) Write(w io.Writer) {
	fmt.Fprintln(w, strings.TrimSpace(plain.Flat(r.program.Source+" is a valid strategy. "+r.Description)))
	fact := func(name string, parts ...string) {
		if len(parts) > 0 {
			fmt.Fprintf(w, "  %-12s%s\n", name, plain.Flat(strings.Join(parts, ", ")))
		}
	}
	fact("Timeframe", r.Timeframe)
	fact("History", fmt.Sprintf("%d candles to start, and %d for settled values", r.WarmupCandles, r.HistoryCandles))
	fact("Parameters", lists.Map(r.Params, func(p strategy.Param) string { return fmt.Sprintf("%s %g", p.Name, p.Value) })...)
	needs := append(lists.Map(r.Others, func(symbol string) string { return "the candles of " + symbol }),
		lists.Map(r.Inputs, func(name string) string { return "the input " + name })...)
	if r.NeedsVolume {
		needs = append(needs, "volume, which the oracle's candles lack")
	}
	fact("Also needs", needs...)

	for _, t := range r.Tokens {
		fmt.Fprintf(w, "\n%s closed at %s on %s. With %s %s and no position:\n",
			plain.Flat(t.Symbol), plain.Number(t.Close), plain.Stamp(t.ClosedAt.Unix()), plain.Number(r.Wallet), plain.Flat(r.Base))
		plain.WriteLines(w, "  ", strings.Join(t.Lines(), "\n"))
		fmt.Fprintf(w, "%s, because %s\n", t.Action, plain.Flat(t.Why))
		if t.Refused != "" {
			fmt.Fprintln(w, "The buy would be refused:", plain.Flat(t.Refused))
		}
	}
	if len(r.Notes) > 0 {
		fmt.Fprintln(w)
		plain.WriteLines(w, "", strings.Join(r.Notes, "\n"))
	}
}
