package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/books"
	"zqagent/internal/errs"
	"zqagent/internal/show"
)

func init() { register(newStatus) }

// inspecting makes a command that reports on the stored state. It needs Redis,
// and neither a node nor a key.
func (c *cli) inspecting(cmd *cobra.Command, run func(ctx context.Context, stored *app.Stored, state *books.State, args []string) error) *cobra.Command {
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		stored, err := a.Stored(ctx)
		if err != nil {
			return err
		}
		state, err := stored.State(ctx)
		if err != nil {
			return err
		}
		return run(ctx, stored, state, args)
	}))
}

func newStatus(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Show the vault's value and positions, why it is not buying, and when it next decides",
		Example: "  zqagent status --config config.yaml\n  zqagent status --json",
	}
	return c.reporting(c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		stored, err := a.Stored(ctx)
		if err != nil {
			return err
		}
		unattended := a.Unattended(ctx, stored.Identity.Vault)
		state, err := stored.State(ctx)
		if err != nil {
			return errs.Reword(strings.Join(append([]string{err.Error()}, unattended...), ". Mind that "), err)
		}
		status, err := show.LoadStatus(ctx, stored, state)
		if err != nil {
			return err
		}
		for _, warning := range unattended {
			status.Alerts = append(status.Alerts, books.Alert{Key: "unattended", Message: warning, Since: time.Now().Unix()})
		}
		if err := stored.CheckWritable(ctx); err != nil {
			status.Alerts = append(status.Alerts, books.Alert{Key: "store", Message: "this status may be out of date: " + err.Error(), Since: state.Status.CheckedAt})
		}
		return c.report(status, status.Write)
	}))
}
