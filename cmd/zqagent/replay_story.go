package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"zqagent/decision"
	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/show"
	"zqagent/trade"
)

// story is one decision, from its prompt to its outcome.
type story struct {
	books.DecisionRecord
	// InFlight has the hashes of transactions that are signed and not yet mined.
	InFlight     []string         `json:"in_flight"`
	Transactions []show.EntryJSON `json:"transactions"`
	// Outcome is the sale that closed the round trip, or null.
	Outcome *show.EntryJSON `json:"outcome"`

	entries []books.Entry
	closing *books.Entry
	open    bool
}

func (c *cli) replayOne(ctx context.Context, stored *app.Stored, prefix string) error {
	tasks, err := ownTasks(ctx, stored)
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t *decision.Task) bool { return !strings.HasPrefix(t.ID, prefix) })
	// A sale that was signed again has several records under one id.
	var records []books.DecisionRecord
	if err := stored.Decisions(ctx, func(r *books.DecisionRecord) bool {
		if hasPrefix(r, prefix) && (len(records) == 0 || records[0].ID != r.ID) {
			records = append(records, *r)
		}
		return len(records) < 2
	}); err != nil {
		return err
	}
	switch found := len(tasks) + len(records); {
	case found == 0:
		return fmt.Errorf("no decision or task of %s starts with %.64s; zqagent replay lists those that are kept", stored.Identity.Key(), prefix)
	case found > 1:
		return app.BadInput(fmt.Errorf("more than one id starts with %s; give more of it", prefix))
	case len(tasks) == 1:
		return c.report(tasks[0], func(w io.Writer) { writeTask(w, tasks[0]) })
	}
	task, err := decision.ReadTrace(&records[0])
	if err != nil {
		return err
	}
	s, err := newStory(ctx, stored, records[0])
	if err != nil {
		return err
	}
	return c.report(s, func(w io.Writer) { s.write(w, task) })
}

func newStory(ctx context.Context, stored *app.Stored, record books.DecisionRecord) (*story, error) {
	s := &story{DecisionRecord: record, InFlight: []string{}, Transactions: []show.EntryJSON{}}
	if !record.Ordered() {
		return s, nil
	}
	state, err := stored.State(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := stored.Trades(ctx, 0)
	if err != nil {
		return nil, err
	}
	for _, e := range state.Ledger.Entries {
		if !e.Confirmed || !e.IsTrade() {
			entries = append(entries, e)
		}
	}
	for _, e := range entries {
		if e.ID == s.ID {
			s.entries, s.Transactions = append(s.entries, e), append(s.Transactions, show.NewEntryJSON(&e))
		}
		if e.Closed != nil && (e.ID == s.ID || e.Closed.ID == s.ID) {
			s.closing, s.Outcome = &e, new(show.NewEntryJSON(&e))
		}
	}
	for _, flight := range state.Unsettled() {
		for _, attempt := range flight.Attempts {
			if attempt.Order != nil && attempt.Order.ID == s.ID {
				s.InFlight = append(s.InFlight, attempt.Hash.Hex())
			}
		}
	}
	position := state.Positions[s.Symbol]
	s.open = position != nil && position.ID == s.ID
	return s, nil
}

func (s *story) write(w io.Writer, task *decision.Task) {
	line := func(format string, args ...any) { fmt.Fprintln(w, show.Text(fmt.Sprintf(format, args...))) }
	line("Decision %s", s.ID.Hex())
	line("%s UTC, %s, at %s", show.Time(s.Time), s.Setup.Name(s.Symbol), show.Number(s.Price))
	if task != nil {
		writeSteps(w, task)
	}
	answer := s.Decision
	answer.Gate = ""
	line("Answer: %s", show.Decision(&answer))
	switch {
	case s.Gate != "":
		line("Gates: blocked by %s: %s", s.Gate, s.Detail)
	case s.Action == trade.Hold:
		line("Gates: none, since there was nothing to do")
	default:
		line("Gates: all passed")
	}
	if o := s.Order; o != nil {
		line("Order: %s for at least %s, by %s UTC", o.AmountIn, o.MinOut, show.Time(o.Deadline))
	}
	for i := range s.entries {
		e := &s.entries[i]
		where := cmp.Or(s.Transactions[i].TxHash, "on paper")
		if !e.Confirmed {
			where += ", not yet confirmed"
		}
		line("Transaction: %s (block %d, %s)", show.Entry(e), e.Block, where)
	}
	for _, hash := range s.InFlight {
		line("Transaction: %s is in flight", hash)
	}
	switch {
	case s.closing != nil:
		line("Outcome: %s UTC, %s", show.Time(s.closing.Time), show.Entry(s.closing))
	case s.open:
		line("Outcome: the position is still open")
	}
}

func writeTask(w io.Writer, t *decision.Task) {
	fmt.Fprintf(w, "Task %s, %s UTC\n", t.ID, show.Time(t.Started.Unix()))
	if t.Question != "" {
		fmt.Fprintln(w, "Question:", show.Text(t.Question))
	}
	writeSteps(w, t)
	switch {
	case t.Text != "":
		fmt.Fprintln(w, "Answer:")
		writeLines(w, "    ", t.Text)
	case t.Done:
		fmt.Fprintln(w, "No answer:", show.Text(t.Error))
	case t.Question != "":
		fmt.Fprintln(w, "Unfinished; zqagent ask --resume goes on from here.")
	default:
		fmt.Fprintln(w, "Unfinished: the model is still thinking, or the agent was stopped.")
	}
}

func writeSteps(w io.Writer, t *decision.Task) {
	if r := t.Rule; r != nil {
		fmt.Fprintf(w, "Inputs: EMA-24 %s, EMA-96 %s, RSI-14 %.1f, position open: %t\n", show.Number(r.EMAFast), show.Number(r.EMASlow), r.RSI, r.Holding)
	}
	writeMessages(w, t.Prompt)
	for i := range t.Steps {
		fmt.Fprintf(w, "Step %d:\n", i+1)
		writeStep(w, &t.Steps[i])
	}
}

func writeStep(w io.Writer, step *decision.Step) {
	part := func(label, text string) {
		if text != "" {
			fmt.Fprintf(w, "  %s:\n", show.Text(label))
			writeLines(w, "    ", text)
		}
	}
	for _, a := range step.Attempts {
		text := fmt.Sprintf("%d tokens in, %d out, %s", a.InputTokens, a.OutputTokens, app.Cost(a.Cost))
		if a.Adapted != "" {
			a.Error += "; from now on " + a.Adapted
		}
		fmt.Fprintln(w, show.Text("  Call to "+a.Model+": "+cmp.Or(a.Error, text)))
	}
	part("No reply", step.Failure)
	part("Reply", step.Message.Content)
	for i, call := range step.Message.Calls {
		result := "not run"
		if i < len(step.Results) {
			result = cmp.Or(step.Results[i].Output, "error: "+step.Results[i].Error)
		}
		part("Tool "+call.Name+" "+call.Arguments, result)
	}
	part("Invalid", step.Invalid)
}
