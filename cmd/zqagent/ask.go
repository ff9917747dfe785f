package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"zqagent/decision"
	"zqagent/internal/app"
	"zqagent/internal/plain"
)

type answerJSON struct {
	ID       string   `json:"id"`
	Question string   `json:"question"`
	Answer   string   `json:"answer"`
	Provider string   `json:"provider"`
	Tools    []string `json:"tools"`
	Calls    int      `json:"model_calls"`
	CostUSD  string   `json:"cost_usd"`
}

func newAsk(c *cli) *cobra.Command {
	var resume bool
	cmd := &cobra.Command{
		Use:   `ask "QUESTION"`,
		Short: "Ask the agent about its trades and its state",
		Long: `ask works beside a running agent, cannot trade, and remembers the conversation. With the rules
provider it does arithmetic and plain look-ups only.`,
		Example: `zqagent ask "What did you just buy, and why?"
zqagent ask --resume`,
		Args: func(_ *cobra.Command, args []string) error {
			if resume == (len(args) > 0) {
				return errors.New("give either a question, in quotes, or --resume")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&resume, "resume", false, "go on with the last unfinished question")
	return c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		asker, state, err := a.Asker(ctx)
		if err != nil {
			return err
		}
		var task *decision.Task
		if resume {
			task, err = asker.Resume(ctx, state)
		} else {
			task, err = asker.Ask(ctx, state, strings.Join(args, " "))
		}
		switch {
		case errors.Is(err, decision.ErrBadQuestion):
			return app.BadInput(err)
		case err != nil && task != nil && a.Config.RedisURL != "":
			return fmt.Errorf("%w; zqagent ask --resume goes on from here", err)
		case err != nil:
			return err
		case task.Error != "":
			return fmt.Errorf("the model gave no answer: %s; see zqagent replay %s", task.Error, task.ID)
		}
		return c.report(newAnswerJSON(task), func(w io.Writer) { plain.WriteLines(w, "", task.Text) })
	})
}

func newAnswerJSON(task *decision.Task) answerJSON {
	calls, cost := task.Cost()
	answer := answerJSON{task.ID, task.Question, task.Text, task.Provider(), []string{}, calls, cost.Decimal()}
	for _, step := range task.Steps {
		for i := range step.Results {
			answer.Tools = append(answer.Tools, step.Message.Calls[i].Name)
		}
	}
	return answer
}
