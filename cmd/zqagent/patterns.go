package main

import (
	"context"

	"github.com/spf13/cobra"

	"zqagent/operator/report"
)

func newPatterns(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "patterns", Short: "Show each setup's evidence, score and status, and how confidence has matched outcomes",
		Example: "zqagent patterns -c config.yaml",
	}
	return c.inspecting(cmd, func(_ context.Context, t target, _ []string) error {
		patterns := report.NewPatterns(&t.state.Patterns, t.state.Identity.Base.Symbol)
		return c.report(patterns, patterns.Write)
	})
}
