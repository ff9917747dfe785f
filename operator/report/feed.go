package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"zqagent/internal/plain"
	"zqagent/statemgr/books"
	"zqagent/trade"
)

// Decision describes a decision in one line, without its time and token.
func Decision(d *books.Decision) string {
	var line string
	switch {
	case d.ByHand():
		return plain.Flat(fmt.Sprintf("%s at %s, %s", d.Action, plain.Number(d.Price), Reasoning(d)))
	case d.Provider == books.ExitRuleProvider:
		return fmt.Sprintf("SELL by exit rule: %s at %s", d.Reasoning, plain.Number(d.Price))
	case d.Error != "":
		return plain.Flat("HOLD, for want of a valid answer: " + d.Error)
	case d.Declined:
		line = fmt.Sprintf("HOLD by %s, which declined the strategy's buy: %s", d.Provider, d.Reasoning)
	case d.Action == trade.Hold && d.Confidence == 0:
		line = fmt.Sprintf("HOLD by %s: %s", d.Provider, d.Reasoning)
	default:
		line = fmt.Sprintf("%s by %s, confidence %d: %s", d.Action, d.Provider, d.Confidence, d.Reasoning)
	}
	for _, part := range []string{d.Values, d.Inputs, d.Sizing} {
		if part != "" {
			line += " | " + part
		}
	}
	if d.Gate != "" {
		line += fmt.Sprintf(" | blocked by %s: %s", d.Gate, d.Detail)
	} else if d.Detail != "" {
		line += " | " + d.Detail
	}
	return plain.Flat(line)
}

// Reasoning is a decision's reason. A sale by hand that was stored as an exit rule's is told as
// what it was.
func Reasoning(d *books.Decision) string {
	if d.ByHand() && d.Provider == books.ExitRuleProvider {
		return "ordered by hand, with forceexit"
	}
	return d.Reasoning
}

// Performance sums up the confirmed books in one line.
func Performance(p *books.Performance) string {
	if p.Trades == 0 && p.Profit.IsZero() {
		return "no closed trades yet"
	}
	return fmt.Sprintf("%d closed, %d won (%.1f%%), profit %s (%s) after fees and gas",
		p.Trades, p.Wins, p.WinRate(), plain.Gain(p.Profit), plain.Dollars(p.ProfitUSD.Float()))
}

// Feed writes what a running agent does, as it is committed: a line for each
// decision, fill and lock, as text or as JSON.
type Feed struct {
	Out  io.Writer
	JSON bool
	// Name, if set, tells this agent's lines from those of others in the process.
	Name string
}

func (f Feed) line(kind string, at int64, symbol, text string, value any) {
	if f.JSON {
		event := map[string]any{"event": kind, kind: value}
		if f.Name != "" {
			event["config"] = f.Name
		}
		_ = json.NewEncoder(f.Out).Encode(event) // a report that cannot be written must not stop the trading
		return
	}
	if at != 0 {
		text = fmt.Sprintf("%s  %-5s %s", plain.Time(at), plain.Flat(symbol), text)
	}
	if f.Name != "" {
		text = "[" + plain.Flat(f.Name) + "] " + text
	}
	fmt.Fprintln(f.Out, text)
}

// Summary writes the performance so far.
func (f Feed) Summary(state *books.State) {
	f.line("performance", 0, "", "Performance: "+Performance(&state.Performance),
		NewPerformanceJSON(&state.Performance))
}

// Commit writes one commit. Give it to Manager.Watch.
func (f Feed) Commit(c *books.Commit) {
	for i := range c.Undone {
		e := &c.Undone[i]
		f.line("undone", e.Time, e.Token.Symbol, "taken back by a reorg: "+e.Describe(), NewEntryJSON(e))
	}
	// On paper a fill follows its decision within one commit. On a chain it
	// comes in a later one, ahead of that cycle's decisions.
	if c.State.Identity.Paper != "" {
		f.decisions(c)
		f.entries(c)
	} else {
		f.entries(c)
		f.decisions(c)
	}
}

func (f Feed) decisions(c *books.Commit) {
	for i := range c.Decisions {
		d := &c.Decisions[i].Decision
		f.line("decision", d.Time, d.Symbol, Decision(d), d)
	}
	for _, event := range c.Events {
		switch e := event.(type) {
		case *books.Proposed:
			f.line("approval", e.Time, e.Symbol, "approve? "+Proposal(&e.Proposal), NewApprovalJSON(&e.Proposal))
		case *books.Replied:
			f.line("reply", 0, "", Reply(e.Reply), e.Reply)
		}
	}
}

func (f Feed) entries(c *books.Commit) {
	for i := range c.Booked {
		e := &c.Booked[i]
		f.line(string(e.Kind), e.Time, e.Token.Symbol, e.Describe(), NewEntryJSON(e))
	}
	for _, lock := range c.Locks {
		f.line("lock", lock.Since, cmp.Or(lock.Symbol, "all"), Lock(lock), lock)
	}
	for i := range c.Trades {
		if c.Trades[i].Closed != nil {
			f.Summary(c.State)
			break
		}
	}
}

// Lock describes a lock in one line.
func Lock(l books.Lock) string {
	return plain.Flat(fmt.Sprintf("no buys until %s (%s): %s", plain.Time(l.Until), l.Name, l.Reason))
}
