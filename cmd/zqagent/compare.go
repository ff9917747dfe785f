package main

import (
	"github.com/spf13/cobra"

	"zqagent/internal/app"
)

func newCompare(c *cli) *cobra.Command {
	var configs []string
	cmd := &cobra.Command{
		Use:   "compare --config FILE --config FILE...",
		Short: "Compare stored agents over the time that they share, after their models' bills",
		Long: `Each agent is set against the first that has no model, or else against the first. The agents may be
live or on paper, running or stopped. It needs their Redis, and no node or key.`,
		Example: `zqagent compare -c alone.yaml -c model.yaml
zqagent compare -c rivals/`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			comparison, err := app.CompareAgents(cmd.Context(), configs, c.source().Environ, c.stderr)
			if err != nil {
				return err
			}
			return c.report(comparison, comparison.Write)
		},
	}
	configsFlag(cmd, &configs)
	return c.reporting(cmd)
}
