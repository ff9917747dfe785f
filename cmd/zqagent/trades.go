package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/show"
	"zqagent/statemgr"
)

func init() { register(newTrades) }

func newTrades(c *cli) *cobra.Command {
	var limit int
	cmd := &cobra.Command{Use: "trades", Short: "List the confirmed fills, oldest first"}
	cmd.Flags().IntVar(&limit, "limit", 50, "how many of the newest; 0 for all, which is the default with --json")
	return c.inspecting(cmd, func(ctx context.Context, stored *app.Stored, state *statemgr.State, _ []string) error {
		if limit < 0 {
			return app.BadInput(errors.New("--limit is negative; give a count, or 0 for all"))
		}
		if c.json && !cmd.Flags().Changed("limit") {
			limit = 0
		}
		fills, err := stored.Trades(ctx, limit)
		if err != nil {
			return err
		}
		list := make([]show.EntryJSON, len(fills))
		for i := range fills {
			list[i] = show.NewEntryJSON(&fills[i])
		}
		return c.report(list, func(w io.Writer) { show.Trades(w, state, fills) })
	})
}
