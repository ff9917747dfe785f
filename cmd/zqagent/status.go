package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
)

func newStatus(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Show the vault's value and positions, why it is not buying, and when it next decides",
		Example: `zqagent status -c config.yaml
zqagent status --json`,
	}
	return c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		status, err := loadStatus(ctx, a, app.NameOf(c.configFile))
		if err != nil {
			return err
		}
		return c.report(status, status.Write)
	})
}

// loadStatus reads the stored status. An agent that cannot write to Redis goes on with
// its exits, and only it knows whether one is blocked, so it is asked too.
func loadStatus(ctx context.Context, a *app.App, name string) (*report.Status, error) {
	stored, err := a.Stored(ctx)
	if app.IsBadInput(err) {
		return nil, err
	}
	if err != nil {
		return nil, withWarnings(err, app.AskRunning(ctx, a, name, a.Config.Vault))
	}
	vault := stored.Identity.Vault
	unattended := a.Unattended(ctx, vault)
	state, err := stored.State(ctx)
	if err != nil {
		return nil, withWarnings(err, app.AskRunning(ctx, a, name, vault), unattended...)
	}
	unwritable := stored.CheckWritable(ctx)
	var answer app.AgentAnswer
	if held, _ := stored.Held(ctx); !held || unwritable != nil {
		answer = app.AskRunning(ctx, a, name, vault)
	}
	status, err := report.LoadStatus(ctx, answeringStore{stored, answer.Running}, state)
	if err != nil {
		return nil, withWarnings(err, answer, unattended...)
	}

	now := time.Now().Unix()
	if answer.BlockedExit != "" {
		words := strings.Fields(answer.BlockedExit)
		symbol, _ := lists.Find(words, func(word string) bool { return state.Status.Token(word).Symbol != "" })
		alert := books.Alert{Key: books.ExitAlertKey(symbol), Message: answer.BlockedExit, Since: now}
		status.Alerts = append(slices.DeleteFunc(status.Alerts,
			func(old books.Alert) bool { return old.Key == alert.Key }), alert)
	}
	for _, warning := range unattended {
		status.Alerts = append(status.Alerts, books.Alert{Key: "unattended", Message: warning, Since: now})
	}
	if unwritable != nil {
		message := "this status may be out of date: " + unwritable.Error()
		if !answer.Running && !status.DryRun {
			message += ". No agent of this vault answers at api.listen either, " +
				"so an exit may be blocked without showing here"
		}
		status.Alerts = append(status.Alerts,
			books.Alert{Key: "store", Message: message, Since: state.Status.CheckedAt})
	}
	return status, nil
}

// withWarnings adds what must be said even when there is no status to show.
func withWarnings(err error, answer app.AgentAnswer, warnings ...string) error {
	if answer.BlockedExit != "" {
		warnings = append(warnings, answer.BlockedExit)
	}
	return errs.Reword(strings.Join(append([]string{err.Error()}, warnings...), ". Mind that "), err)
}

// answeringStore counts an agent that answers as running, though it could not renew its lease.
type answeringStore struct {
	*app.Stored
	answers bool
}

func (s answeringStore) Held(ctx context.Context) (bool, error) {
	held, err := s.Stored.Held(ctx)
	return held || s.answers, err
}
