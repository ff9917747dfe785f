package main

import (
	"context"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/operator/report"
	"zqagent/statemgr/books"
)

func init() { register(newPatterns) }

func newPatterns(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "patterns", Short: "Show each setup's evidence, score and status, and how confidence has matched outcomes",
		Example: "  zqagent patterns --config config.yaml",
	}
	return c.inspecting(cmd, func(_ context.Context, _ *app.Stored, state *books.State, _ []string) error {
		patterns := report.NewPatterns(&state.Patterns)
		return c.report(patterns, patterns.Write)
	})
}
