package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
)

func newHealth(c *cli) *cobra.Command {
	var ready bool
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Ask the running agent at api.listen whether it is alive, and fail if not",
		Example: `zqagent health
zqagent health --ready`,
	}
	cmd.Flags().BoolVar(&ready, "ready", false,
		"ask /readyz, which also fails on a lost cycle or an exit that cannot execute")
	return c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		path := "/healthz"
		if ready {
			path = "/readyz"
		}
		answer, err := app.Probe(ctx, a, path)
		if err != nil {
			return err
		}
		return c.report(map[string]string{"status": answer}, func(w io.Writer) { fmt.Fprintln(w, answer) })
	})
}
