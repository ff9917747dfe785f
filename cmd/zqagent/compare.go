package main

import (
	"github.com/spf13/cobra"

	"zqagent/internal/app"
)

func init() { register(newCompare) }

func newCompare(c *cli) *cobra.Command {
	var configs []string
	cmd := &cobra.Command{
		Use: "compare --config FILE --config FILE...", Args: cobra.NoArgs,
		Short: "Compare stored agents over the time that they share, after their models' bills",
		Long: "Each agent is set against the first that has no model, or else against the first. The agents may be live or\n" +
			"on paper, running or stopped. It needs their Redis, and no node or key.",
		Example: "  zqagent compare --config alone.yaml --config model.yaml\n" +
			"  zqagent compare --config rivals/",
		RunE: func(cmd *cobra.Command, _ []string) error {
			comparison, err := app.CompareAgents(cmd.Context(), configs, append([]string{}, c.environ...), c.stderr)
			if err != nil {
				return err
			}
			return c.report(comparison, comparison.Write)
		},
	}
	cmd.Flags().StringArrayVarP(&configs, "config", "c", nil, "an agent's YAML `file` of settings, or a folder of them; repeat it for each. The environment overrides each")
	return c.reporting(cmd)
}
