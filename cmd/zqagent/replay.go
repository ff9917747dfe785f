package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"zqagent/decision"
	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/modelstore"
	"zqagent/internal/show"
)

// cellCharsMax keeps a row of the list to about a line.
const cellCharsMax = 70

func init() { register(newReplay) }

func newReplay(c *cli) *cobra.Command {
	var limit int
	var verify bool
	cmd := &cobra.Command{
		Use:     "replay [ID]",
		Short:   "List past decisions and questions, or show one step by step",
		Long:    "The start of an id will do. --verify runs recorded inputs and replies through this release, and calls no model.",
		Example: "  zqagent replay\n  zqagent replay 0x3fa1\n  zqagent replay --verify",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "how many of the newest decisions; 0 for all, which is the default with --verify")
	cmd.Flags().BoolVar(&verify, "verify", false, "report every decision that would differ today, and fail if any would")
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		prefix := strings.TrimPrefix(strings.ToLower(strings.Join(args, "")), "0x")
		switch {
		case limit < 0:
			return app.BadInput(errors.New("--limit is negative; give a count, or 0 for all"))
		case len(args) > 0 && (prefix == "" || strings.Trim(prefix, "0123456789abcdef") != ""):
			return app.BadInput(errors.New("an id is hex digits; zqagent replay lists them"))
		case verify && !cmd.Flags().Changed("limit"):
			limit = 0
		}
		stored, err := a.Stored(ctx)
		switch {
		case err != nil:
			return err
		case verify:
			return c.verifyDecisions(ctx, stored, prefix, limit)
		case prefix != "":
			return c.replayOne(ctx, stored, prefix)
		}
		return c.listPast(ctx, stored, limit)
	}))
}

// pastJSON lists decisions and tasks, oldest first.
type pastJSON struct {
	Decisions []books.Decision `json:"decisions"`
	Tasks     []taskJSON       `json:"tasks"`
}

type taskJSON struct {
	ID       string    `json:"id"`
	Started  time.Time `json:"started"`
	Question string    `json:"question"`
	Steps    int       `json:"steps"`
	Done     bool      `json:"done"`
	Outcome  string    `json:"outcome"`
}

// ownTasks returns the tasks that no decision's record holds: questions, and
// decisions that never reached an answer.
func ownTasks(ctx context.Context, store modelstore.AskStore) ([]*decision.Task, error) {
	decisions, err := decision.Tasks(ctx, store, modelstore.ShelfDecisions)
	if err != nil {
		return nil, err
	}
	tasks, err := decision.Tasks(ctx, store, modelstore.ShelfQuestions)
	tasks = append(tasks, slices.DeleteFunc(decisions, func(t *decision.Task) bool { return t.Done })...)
	slices.SortStableFunc(tasks, func(a, b *decision.Task) int { return a.Started.Compare(b.Started) })
	return tasks, err
}

func (c *cli) listPast(ctx context.Context, stored *app.Stored, limit int) error {
	past := pastJSON{[]books.Decision{}, []taskJSON{}}
	if err := stored.Decisions(ctx, func(r *books.DecisionRecord) bool {
		past.Decisions = append(past.Decisions, r.Decision)
		return len(past.Decisions) != limit
	}); err != nil {
		return err
	}
	slices.Reverse(past.Decisions)
	tasks, err := ownTasks(ctx, stored)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		question := t.Question
		if t.Facts != nil {
			question = "a decision on " + t.Facts.Symbol
		}
		past.Tasks = append(past.Tasks, taskJSON{t.ID, t.Started, question, len(t.Steps), t.Done, cmp.Or(t.Text, t.Error, "unfinished")})
	}
	return c.report(past, func(w io.Writer) { past.write(w, stored.Identity.Key()) })
}

func (p *pastJSON) write(w io.Writer, key string) {
	cell := func(text string) string { return fmt.Sprintf("%.*s", cellCharsMax, text) }
	var rows [][]string
	for _, d := range p.Decisions {
		rows = append(rows, []string{
			show.ShortID(d.ID), show.Time(d.Time), d.Symbol, string(d.Action), fmt.Sprint(d.Confidence), d.Provider, d.Gate, cell(cmp.Or(d.Error, d.Reasoning)),
		})
	}
	if len(rows) == 0 {
		fmt.Fprintf(w, "No decisions are stored for %s.\n", key)
	} else {
		show.Table(w, []string{"Decision", "Time (UTC)", "Token", "Action", " Confidence", "By", "Blocked by", "Why"}, rows)
	}
	rows = nil
	for _, t := range p.Tasks {
		rows = append(rows, []string{t.ID, show.Time(t.Started.Unix()), fmt.Sprint(t.Steps), cell(t.Question), cell(t.Outcome)})
	}
	if len(rows) > 0 {
		fmt.Fprintln(w)
		show.Table(w, []string{"Task", "Time (UTC)", " Steps", "Question", "Answer"}, rows)
	}
}

func hasPrefix(r *books.DecisionRecord, prefix string) bool {
	return strings.HasPrefix(r.ID.Hex(), "0x"+prefix)
}

// verifiedJSON is the result of --verify.
type verifiedJSON struct {
	Checked int `json:"checked"`
	// Skipped counts the decisions without recorded inputs: the exit rules'.
	Skipped        int              `json:"skipped"`
	PromptsChanged int              `json:"prompts_changed"`
	Differences    []differenceJSON `json:"differences"`
}

type differenceJSON struct {
	ID         string `json:"id"`
	Difference string `json:"difference"`
}

func (c *cli) verifyDecisions(ctx context.Context, stored *app.Stored, prefix string, limit int) error {
	instructions, err := c.app.Instructions()
	if err != nil {
		return err
	}
	result := verifiedJSON{Differences: []differenceJSON{}}
	if err := stored.Decisions(ctx, func(r *books.DecisionRecord) bool {
		if hasPrefix(r, prefix) {
			result.add(r, decision.Verify(r, instructions))
		}
		return limit == 0 || result.Checked+result.Skipped < limit
	}); err != nil {
		return err
	}
	if result.Checked+result.Skipped == 0 {
		return fmt.Errorf("%s has no such decisions to verify; zqagent replay lists what is kept", stored.Identity.Key())
	}
	if err := c.report(result, result.write); err != nil || len(result.Differences) == 0 {
		return err
	}
	return fmt.Errorf("%d of %d decisions would differ", len(result.Differences), result.Checked)
}

func (v *verifiedJSON) add(r *books.DecisionRecord, check decision.Check) {
	if !check.Checked {
		v.Skipped++
		return
	}
	v.Checked++
	if check.PromptChanged {
		v.PromptsChanged++
	}
	if check.Difference != "" {
		v.Differences = append(v.Differences, differenceJSON{r.ID.Hex(), check.Difference})
	}
}

func (v *verifiedJSON) write(w io.Writer) {
	for _, d := range v.Differences {
		fmt.Fprintf(w, "%s: %s\n", d.ID, show.Text(d.Difference))
	}
	fmt.Fprintf(w, "Checked %d decisions: %d would differ.\n", v.Checked, len(v.Differences))
	if v.PromptsChanged > 0 {
		fmt.Fprintf(w, "%d would be asked in other words today, to which the model might reply otherwise.\n", v.PromptsChanged)
	}
	if v.Skipped > 0 {
		fmt.Fprintf(w, "%d more, such as sales by exit rule, have no recorded inputs.\n", v.Skipped)
	}
}
