package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"zqagent/chain/owner"
	"zqagent/internal/app"
)

func newGuard(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "guard", Short: "Sell when a stop is due and the agent has not, with a key that cannot buy",
		Long: `Run it on another machine, with the agent's settings and a key of its own, which the owner allows
with zqagent vault grant --guard ADDRESS. It needs only a node. It reads the agent's stops from
Redis when it can, and never writes there. See docs/guard.md.`,
		Example: `zqagent guard -c config.yaml
zqagent guard -c config.yaml --once     # say what it guards, or from cron`,
		PreRun: func(*cobra.Command, []string) { c.outliveTerminal() },
	}
	once := cmd.Flags().Bool("once", false,
		"check the stops, sell any that stays due for guard.grace, report, and stop")
	return c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		stateDir, _ := owner.JournalDir("", c.variable) // without one it runs all the same, and raises an alert
		g, err := a.NewGuard(stateDir)
		if err != nil {
			return err
		}
		report, err := g.Run(ctx, *once)
		if report == nil || !*once {
			return err
		}
		return errors.Join(c.report(report, report.Write), err)
	})
}
